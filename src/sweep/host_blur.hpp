#pragma once

#include <cstdint>

#include "sweep/task.hpp"

// The box blur on the host. A box of n pixels begins n / 2 before its pixel, and pixels past an
// edge repeat that edge.

namespace clgap {

void blur_directly(const Task& task, bool on_all_cores);
/// On all cores.
void blur_by_running_sums(const Task& task);

/// How many threads "all cores" are.
std::int64_t host_threads();

}  // namespace clgap
