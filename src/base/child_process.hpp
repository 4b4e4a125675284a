#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.hpp"

namespace clgap {

struct ChildOutcome {
  std::optional<int> status;  // nothing if it was killed
  std::string output;
  std::string errors;
};

/// Runs this program again with `arguments`, and waits. It is killed after `limit`, once
/// `cancelled` holds, or when this process ends. It has no capabilities that the daemon was lent,
/// and is not recorded.
ChildOutcome run_own_program(const std::vector<std::string>& arguments, std::string_view input,
                             Nanos limit, const std::function<bool()>& cancelled);

}  // namespace clgap
