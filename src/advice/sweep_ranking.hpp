#pragma once

#include "analysis/sweep_result.hpp"

namespace clgap {

/// Fills in what each rung earned, and where the device overtakes the host. Only measured points
/// whose results were not wrong count. The sizes must rise.
void rank_sweep(SweepResult& sweep);

}  // namespace clgap
