#pragma once

#include <cstdint>
#include <functional>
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
  auto operator<=>(const StackFrame&) const = default;
};

using Stack = std::vector<StackFrame>;
/// Gives a name for each stack. It is called on a thread of its own.
using StackNamer = std::function<std::vector<SiteNamed>(const std::vector<Stack>&)>;

/// The user's frame in a stack: the innermost one with a source line that belongs to no loader,
/// layer or wrapper, or else the innermost without one. Any thread may call it.
SiteNamed name_stack(const Stack& stack);
std::vector<SiteNamed> name_stacks(const std::vector<Stack>& stacks);

}  // namespace clgap
