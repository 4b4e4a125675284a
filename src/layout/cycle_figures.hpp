#pragma once

#include <vector>

#include "analysis/result.hpp"
#include "layout/page.hpp"

namespace clgap {

/// Profiling on beside off, for each variant.
void draw_profiling(Page& page, const std::vector<Run>& runs, const CycleResult& cycle);
/// Their ledgers and their timelines, each on one scale.
void draw_variants(Page& page, const std::vector<Run>& runs);
void draw_batch_curve(Page& page, const std::vector<Run>& runs, const CycleResult& cycle);

}  // namespace clgap
