#include "findings/kinds/rules.hpp"

namespace clgap {

void find_pageable_transfers(FindingContext& context) {
  // What any command costs here is what a kernel does.
  constexpr double least_staging_ns = 10'000;
  const double kernels = context.sum(&StepStats::kernel_count);
  const double usual_ns =
      kernels == 0 ? 2 * least_staging_ns : context.sum([](const StepStats& it) {
        return it.is_kernel() ? it.overhead_ns : 0;
      }) / kernels;
  const auto is_pageable = [&](const StepStats& it) {
    return it.moves_host_data() && !it.mostly(it.mapped) && !context.is_on_cpu(it);
  };
  const auto outside_ns = [&](const StepStats& it) {
    const double extra_ns = it.each(it.overhead_ns) - usual_ns;
    const bool staged = is_pageable(it) && extra_ns >= std::max(least_staging_ns, usual_ns);
    return staged ? extra_ns * static_cast<double>(it.count) : 0;
  };
  // A large copy is staged piece by piece, within its event.
  const auto inside_ns = [&](const StepStats& it) {
    const std::optional<double> pinned_ns = context.least_transfer_ns(it, true);
    if (!is_pageable(it) || !pinned_ns || context.least_transfer_ns(it, false) < 1.5 * *pinned_ns)
      return 0.0;
    // What page faults add is another finding's, since a new array cannot stay pinned.
    const auto device_ns = static_cast<double>(it.device_ns.value_or(0));
    const double warm_ns = context.faults_per_mib(it)
                               ? std::min(device_ns, *context.least_transfer_ns(it, false))
                               : device_ns;
    return std::max(warm_ns - *pinned_ns, 0.0);
  };
  const auto staging_ns = [&](const StepStats& it) { return outside_ns(it) + inside_ns(it); };
  const StepStats* worst = context.most(staging_ns);
  if (worst == nullptr) return;
  const std::int64_t cost_ns =
      context.take_launch_overhead(round_ns(context.sum(outside_ns))) +
      context.take_device_time(LedgerClass::transfer, context.sum(inside_ns));
  if (!context.matters(cost_ns)) return;
  evidence::PageableTransfers found{.blocks_unasked = !worst->mostly(worst->blocking) &&
                                                      2 * worst->call_ns > worst->overhead_ns};
  if (kernels > 0) found.kernel_overhead_ns = usual_ns;
  for (const StepStats* step : context.steps()) {
    constexpr std::size_t most_named = 3;
    if (staging_ns(*step) < staging_ns(*worst) / 10 || found.transfers.size() == most_named)
      continue;
    found.transfers.push_back({{step->name, step->site},
                               step->bytes / step->count,
                               step->each(step->overhead_ns),
                               step->each(round_ns(inside_ns(*step)))});
  }
  const std::vector<DeviceUse>& devices = context.run().devices;
  const bool on_nvidia =
      worst->device < devices.size() && devices[worst->device].info.platform.starts_with("NVIDIA");
  context.add({.id = FindingId::pageable_transfers,
               .cost_ns = cost_ns,
               .site = worst->site,
               .evidence = std::move(found),
               .remedies = {on_nvidia ? Remedy::pin_in_place : Remedy::pin_memory}});
}

}  // namespace clgap
