#include "findings/kinds/rules.hpp"

namespace clgap {

void find_slow_transfers(FindingContext& context) {
  // These have taken the same time, and name its cause.
  const auto explains = [](const Finding& it) {
    return (it.id == FindingId::pageable_transfers || it.id == FindingId::recreate_in_loop ||
            it.id == FindingId::repeated_upload || it.id == FindingId::throttled) &&
           it.cost_ns > it.idle_ns;
  };
  const auto excess_ns = [&](const StepStats& it) {
    constexpr std::uint64_t least_bytes = 64U << 10U;
    const std::optional<double> least_ns = context.least_transfer_ns(it, it.mostly(it.mapped));
    const auto device_ns = static_cast<double>(it.device_ns.value_or(0));
    const bool explained = std::ranges::any_of(context.findings, [&](const Finding& other) {
      return explains(other) && (other.id != FindingId::repeated_upload || it.repeated_bytes > 0) &&
             (other.id != FindingId::recreate_in_loop || it.type == CommandType::write) &&
             (other.id != FindingId::pageable_transfers || !context.faults_per_mib(it));
    });
    return least_ns && it.bytes >= least_bytes * it.count && device_ns > 2.5 * *least_ns &&
                   !explained
               ? device_ns - *least_ns
               : 0;
  };
  const StepStats* step = context.most(excess_ns);
  if (step == nullptr) return;
  const std::int64_t cost_ns =
      context.take_device_time(LedgerClass::transfer, context.sum(excess_ns));
  if (!context.matters(cost_ns / 2)) return;

  const Bandwidth& all = *context.run().recording->bandwidth;
  evidence::SlowTransfer found{
      step->name, step->bytes / step->count,
      1e9 * static_cast<double>(step->bytes) / static_cast<double>(*step->device_ns),
      (step->mostly(step->mapped) ? all.pinned : all.pageable).of(step->type)};
  found.faults_per_mib = context.faults_per_mib(*step);
  const bool strided = step->name.ends_with("Rect") || step->name.ends_with("Image");
  context.add({.id = FindingId::slow_transfers,
               .cost_ns = cost_ns,
               .site = step->site,
               .evidence = found,
               .remedies = {strided && !found.faults_per_mib ? Remedy::copy_contiguously
                                                             : Remedy::reuse_host_memory}});
}

}  // namespace clgap
