#include "analysis/command_tally.hpp"

namespace clgap {
namespace {

std::optional<Distribution> distribution_of(const Histogram& histogram) {
  if (histogram.count() == 0) return std::nullopt;
  return Distribution{
      .count = histogram.count(),
      .mean_ns = round_ns(as_double(histogram.sum()) / static_cast<double>(histogram.count())),
      .min_ns = histogram.min().count(),
      .p50_ns = histogram.quantile(0.5).count(),
      .p90_ns = histogram.quantile(0.9).count(),
      .p99_ns = histogram.quantile(0.99).count(),
      .max_ns = histogram.max().count()};
}

/// The sum over `count` launches, of which `histogram` holds some.
std::int64_t scaled_sum_ns(const Histogram& histogram, std::uint64_t count) {
  if (histogram.count() == count) return histogram.sum().count();
  return round_ns(as_double(histogram.sum()) * static_cast<double>(count) /
                  static_cast<double>(histogram.count()));
}

void add_to(MaybeNs& total, std::int64_t part_ns) {
  total = saturating_add(Nanos(total.value_or(0)), Nanos(part_ns)).count();
}

}  // namespace

Owner CommandTally::row_for(const Command& command, const NameTable& names) {
  const auto key = [&](std::uint64_t name) { return (name << 8U) | index_of(command.type); };
  if (const auto known = owners_.find(key(index_of(command.name))); known != owners_.end()) {
    return known->second;
  }
  const bool full = rows_.size() >= most_rows;
  const auto [entry, added] =
      owners_.try_emplace(key(full ? std::uint64_t{1} << 32U : index_of(command.name)),
                          static_cast<Owner>(rows_.size()));
  if (added)
    rows_.push_back({.name = full ? "(other)" : names[command.name], .type = command.type});
  return entry->second;
}

void CommandTally::add(const TrackedCommand& command) {
  Row& row = rows_[index_of(command.owner)];
  ++row.count;
  row.bytes += command.command.bytes;
  const Placement& placement = command.placement;
  if (!placement.has_span || !command.stamps) return;
  const Stamps& stamps = *command.stamps;
  if (!placement.has_duration) {
    if (!placement.repeats_span) shared_spans_ += stamps.end - stamps.start;
    return;
  }
  row.start_to_end.add(stamps.end - stamps.start);
  if (!placement.has_queueing) return;
  row.queued_to_submit.add(stamps.submit - stamps.queued);
  row.submit_to_start.add(stamps.start - stamps.submit);
  row.queued_to_start.add(stamps.start - stamps.queued);
}

void CommandTally::report(const LedgerKeeper& keeper, Run& run) const {
  for (std::uint32_t i = 0; i < rows_.size(); ++i) {
    const Row& row = rows_[i];
    if (row.count == 0) continue;
    CommandStats stats{.name = row.name,
                       .type = row.type,
                       .count = row.count,
                       .timed = row.start_to_end.count(),
                       .bytes = row.bytes,
                       .overhead_ns = keeper.overhead_ns(Owner{i}),
                       .queued_to_submit = distribution_of(row.queued_to_submit),
                       .submit_to_start = distribution_of(row.submit_to_start),
                       .queued_to_start = distribution_of(row.queued_to_start),
                       .start_to_end = distribution_of(row.start_to_end)};
    if (stats.start_to_end) {
      stats.device_ns = scaled_sum_ns(row.start_to_end, row.count);
      stats.p50_ns = stats.start_to_end->p50_ns;
      stats.p99_ns = stats.start_to_end->p99_ns;
      // Scaling up beside shared spans would count the same time twice.
      add_to(run.event_sum_ns,
             shared_spans_ > Nanos::zero() ? row.start_to_end.sum().count() : *stats.device_ns);
    }
    if (stats.queued_to_start) {
      add_to(run.queue_wait_sum_ns, scaled_sum_ns(row.queued_to_start, row.count));
    }
    run.commands.push_back(std::move(stats));
  }
  if (shared_spans_ > Nanos::zero()) add_to(run.event_sum_ns, shared_spans_.count());
}

}  // namespace clgap
