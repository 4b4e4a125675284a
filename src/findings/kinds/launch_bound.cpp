#include "findings/kinds/rules.hpp"

namespace clgap {

void find_launch_bound(FindingContext& context) {
  const Run& run = context.run();
  if (!run.stream || !run.recording) return;
  const StreamStats& stream = *run.stream;
  const std::int64_t stream_ns = total_ns(stream.ledger);
  const std::int64_t idle_ns =
      stream_ns - busy_ns(stream.ledger) - stream.ledger[LedgerClass::dispatch];
  const double waiting_share = static_cast<double>(stream.waiting_ns) /
                               static_cast<double>(std::max<std::int64_t>(stream_ns, 1));
  // A host that is far ahead, or that mostly waits, is not what holds the device back.
  if (!context.matters(stream_ns / 10) || stream.backlog_ratio >= 0.5 || waiting_share >= 0.5)
    return;
  // Where hardly a launch queues and the host hardly waits, no interval can change that.
  const bool starved = stream.backlog_ratio < 0.1 && waiting_share < 0.1;
  if (!starved && !context.matters(idle_ns - stream.error_ns)) return;
  const StepStats* step = context.most(&StepStats::count);
  if (step == nullptr) return;

  std::int64_t cost_ns = context.take(LedgerClass::host, stream.ledger[LedgerClass::host]);
  context.discount_host_line(cost_ns);
  for (const LedgerClass kind : {LedgerClass::enqueue, LedgerClass::api})
    cost_ns += context.take(kind, stream.ledger[kind]);
  context.add(
      {.id = FindingId::launch_bound,
       .cost_ns = cost_ns,
       .site = step->site,
       .evidence =
           evidence::LaunchBound{stream, step->name, run.recording->event_length.has_value()},
       .remedies = {stream.own_ns + stream.calls_ns > stream.enqueue_ns ? Remedy::lighten_launches
                                                                        : Remedy::launch_less}});
}

}  // namespace clgap
