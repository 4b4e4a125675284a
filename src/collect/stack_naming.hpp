#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/events.hpp"

namespace clgap {

struct ModuleFile {
  std::string path;
  std::string build_id;

  auto operator<=>(const ModuleFile&) const = default;
};

struct StackFrame {
  ModuleFile module;
  std::uint64_t offset = 0;
};

/// The user's frame in a stack: the innermost one with a source line that belongs to no loader,
/// layer or wrapper, or else the innermost without one. Any thread may call it.
SiteNamed name_stack(const std::vector<StackFrame>& stack);

}  // namespace clgap
