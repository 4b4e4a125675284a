#include "advice/stalls.hpp"

#include <algorithm>

namespace clgap {

std::vector<const Gap*> stalls_of(const Run& run) {
  if (run.loops.empty() || !run.working) return {};
  constexpr std::int64_t shortest_ns = 50'000'000;
  const Loop& loop = run.loops.front();
  // What fills the whole list of gaps happens often, and so is the program's usual work.
  const std::int64_t usual_gap_ns = run.gaps.size() < gaps_kept ? 0 : run.gaps.back().duration_ns;
  const std::int64_t period_ns = loop.period ? loop.period->p50_ns : loop.period_ns;
  const std::int64_t end_ns = run.working->start_ns + total_ns(run.working->ledger);
  std::vector<const Gap*> stalls;
  for (const Gap& gap : run.gaps) {
    const bool inside = gap.start_ns + (gap.duration_ns / 2) >= run.working->start_ns &&
                        gap.start_ns + (gap.duration_ns / 2) < end_ns;
    if (inside && gap.cause != LedgerClass::build &&
        gap.duration_ns >= std::max(shortest_ns, period_ns) &&
        gap.duration_ns / 3 >= usual_gap_ns) {
      stalls.push_back(&gap);
    }
  }
  return stalls;
}

}  // namespace clgap
