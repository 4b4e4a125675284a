#include "findings/callers.hpp"
#include "findings/host_lines.hpp"
#include "findings/kinds/rules.hpp"
#include "findings/stalls.hpp"

namespace clgap {
namespace {

bool pauses_before_its_wait(const StepStats& step) {
  return step.wait_pause_ns > step.pause_ns + step.rare_pause_ns;
}

bool overlaps_already(const FindingContext& context, const StepStats& step) {
  const auto waits_before = [&](const StepStats& it) {
    return it.name == step.after ? (it.mostly(it.waits) ? 1 : -1) : 0;
  };
  return pauses_before_its_wait(step) || context.sum(waits_before) < 0;
}

Remedy host_remedy(const FindingContext& context, const StepStats& step, std::int64_t cost_ns) {
  const Ledger& ledger = context.working().ledger;
  if (cost_ns / 2 > busy_ns(ledger) + ledger[LedgerClass::unknown]) return Remedy::cheapen_host;
  return overlaps_already(context, step) && caller_of(context.run()) != Caller::library
             ? Remedy::shorten_host
             : Remedy::overlap_host;
}

std::vector<PhaseStats> busiest_phases(const Run& run) {
  constexpr std::size_t most_named = 3;
  std::vector<PhaseStats> phases;
  for (const PhaseStats& it : run.phases) {
    if (phases.size() == most_named || it.host_ns <= run.ledger[LedgerClass::host] / 20) break;
    phases.push_back(it);
  }
  return phases;
}

}  // namespace

void find_host_work(FindingContext& context) {
  const std::int64_t cost_ns = context.take(LedgerClass::host);
  const bool stalled = !stalls_of(context.run()).empty();
  const auto weight = [&](const StepStats& it) {
    return it.host_ns - (stalled ? std::min(it.rare_pause_ns, it.host_ns) : 0);
  };
  const StepStats* step = context.most(weight);
  if (!context.matters(cost_ns) || step == nullptr) return;
  // A few instructions between two calls are nothing to overlap, unless they add up to much.
  constexpr double least_work_ns = 10'000;
  if (step->each(weight(*step)) < least_work_ns && !context.matters(cost_ns / 10)) return;
  const Run& run = context.run();
  evidence::HostWork work{
      .working_ns = context.working_ns(),
      .in_loop = !run.loops.empty(),
      .command = step->name,
      .share = static_cast<double>(weight(*step)) / context.sum(weight),
      .before_wait = pauses_before_its_wait(*step),
      .wait_site = step->wait_site,
      .on_both_sides = pauses_before_its_wait(*step) && step->pause_ns > step->wait_pause_ns / 9,
      .rare = !stalled && 2 * step->rare_pause_ns > step->host_ns,
      .phases = busiest_phases(run),
      .run_host_ns = run.ledger[LedgerClass::host],
      .command_site = step->site,
      .lines = notable_lines(lines_while(context.host_lines(), {ThreadState::computing}))};
  // Another finding has taken most of such a line's time already.
  std::erase_if(work.lines,
                [&](const HostLine& it) { return it.time_ns - it.error_ns > 2 * cost_ns; });
  if (step->after) work.after = {*step->after, step->after_site};
  context.add({.id = FindingId::host_work,
               .cost_ns = cost_ns,
               .site = work.lines.empty() ? step->site : work.lines[0].site,
               .evidence = work,
               .remedies = {host_remedy(context, *step, cost_ns)}});
}

}  // namespace clgap
