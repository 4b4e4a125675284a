#pragma once

#include <vector>

#include "analysis/run.hpp"

namespace clgap {

/// The gaps in a run's loops that are far longer than an iteration and than its other gaps.
std::vector<const Gap*> stalls_of(const Run& run);

}  // namespace clgap
