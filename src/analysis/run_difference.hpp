#pragma once

#include "analysis/run.hpp"

namespace clgap {

/// The difference of two running totals, which sums to the time between them.
Ledger ledger_between(const Ledger& earlier, Ledger later);

/// What happened between two summaries of one run, each of all that came before it. Totals
/// subtract; distributions and loops do not, and are left out.
Run run_between(const Run& earlier, Run later);

}  // namespace clgap
