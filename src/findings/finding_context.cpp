#include "findings/finding_context.hpp"

#include "findings/callers.hpp"

namespace clgap {
namespace {

/// Four times the quickest start that the run saw, within what drivers are known to take. A CPU
/// device must wake its threads.
std::int64_t wait_limit_of(const Run& run) {
  constexpr std::int64_t gpu_ns = 60'000;
  constexpr std::int64_t cpu_ns = 200'000;
  constexpr std::int64_t most_ns = 500'000;
  std::int64_t quickest_ns = most_ns;
  for (const CommandStats& it : run.commands) {
    if (it.queued_to_start && does_work(it.type))
      quickest_ns = std::min(quickest_ns, it.queued_to_start->min_ns);
  }
  const bool on_cpu =
      std::ranges::any_of(run.devices, [](const DeviceUse& it) { return it.info.type == "cpu"; });
  return std::clamp(4 * quickest_ns, on_cpu ? cpu_ns : gpu_ns, most_ns);
}

}  // namespace

FindingContext::FindingContext(const Run& run, std::int64_t clgap_ns)
    : run_(&run),
      clgap_ns_(clgap_ns),
      left_(run.working->ledger),
      steps_(working_steps(run)),
      host_lines_(run.working_host_work),
      wait_limit_ns_(wait_limit_of(run)) {}

const CommandStats* FindingContext::row_of(const StepStats& step) const {
  const auto row = std::ranges::find_if(run_->commands, [&](const CommandStats& it) {
    return it.type == step.type && it.name == step.name;
  });
  return row == run_->commands.end() ? nullptr : &*row;
}

double FindingContext::lateness_ns(const StepStats& step, double times) const {
  const double usual_ns = static_cast<double>(wait_limit_ns_) * static_cast<double>(step.count);
  const auto overhead_ns = static_cast<double>(step.overhead_ns);
  if (overhead_ns <= times * usual_ns) return 0;
  // One slow launch among a few timed ones would stand for many.
  constexpr std::uint64_t fewest_timed = 8;
  const CommandStats* row = row_of(step);
  return row != nullptr && row->timed >= std::min(row->count, fewest_timed) ? overhead_ns - usual_ns
                                                                            : 0;
}

std::optional<double> FindingContext::least_transfer_ns(const StepStats& step, bool pinned) const {
  // Only the busiest device was calibrated.
  const auto queue = std::ranges::max_element(run_->queues, {}, &QueueStats::commands);
  if (!run_->recording || !run_->recording->bandwidth || !step.moves_host_data() ||
      !step.device_ns || queue == run_->queues.end() || queue->device != step.device)
    return std::nullopt;
  const Bandwidth& all = *run_->recording->bandwidth;
  const double rate = std::max((pinned ? all.pinned : all.pageable).of(step.type), 1.0);
  return (1e9 * static_cast<double>(step.bytes) / rate) +
         (static_cast<double>(wait_limit_ns_) * static_cast<double>(step.count) / 2);
}

std::optional<double> FindingContext::faults_per_mib(const StepStats& step) const {
  // Memory that was never touched has one for each page: 256 for a MiB, or a half with huge pages.
  const CommandStats* row = row_of(step);
  return row != nullptr && row->faults_per_mib >= 0.5 ? row->faults_per_mib : std::nullopt;
}

void FindingContext::discount_host_line(std::int64_t taken_ns) {
  if (host_lines_.empty() || taken_ns <= 0) return;
  HostLine& line = *std::ranges::min_element(host_lines_, {}, [&](const HostLine& it) {
    return std::pair(it.time_ns < taken_ns / 3 * 2, std::abs(it.time_ns - taken_ns));
  });
  const std::int64_t left_ns = line.time_ns - taken_ns;
  const double share = left_ns > line.error_ns
                           ? static_cast<double>(left_ns) / static_cast<double>(line.time_ns)
                           : 0;
  line.time_ns = 0;
  for (std::int64_t& state_ns : line.states.values)
    line.time_ns += state_ns = round_ns(share * static_cast<double>(state_ns));
}

std::int64_t FindingContext::take_launch_overhead(std::int64_t wanted_ns) {
  Ledger pool;
  for (const LedgerClass kind : launch_classes) pool[kind] = left_[kind];
  pool = scaled(pool,
                std::clamp<std::int64_t>(wanted_ns, 0, std::max<std::int64_t>(total_ns(pool), 0)));
  std::int64_t taken_ns = 0;
  for (const LedgerClass kind : launch_classes) taken_ns += take(kind, pool[kind]);
  return taken_ns;
}

std::int64_t FindingContext::take_device_time(LedgerClass kind, double device_ns) {
  const double all_ns = sum([&](const StepStats& it) {
    return it.is_kernel() == (kind == LedgerClass::kernel) && does_work(it.type)
               ? it.device_ns.value_or(0)
               : 0;
  });
  const double seen = static_cast<double>(working().ledger[kind]) / std::max(all_ns, 1.0);
  return take(kind, round_ns(device_ns * std::min(seen, 1.0)));
}

void FindingContext::add(Finding finding) {
  using enum FindingId;
  const bool at_a_call =
      finding.id != host_work && finding.id != host_blocked && finding.id != throttled;
  finding.caller = at_a_call && finding.site ? caller_at(*run_, *finding.site) : caller_of(*run_);
  if (!finding.idle_ns) finding.idle_ns = beyond(finding.cost_ns, std::exchange(not_idle_ns_, 0));

  const auto known = std::ranges::find(findings, finding.id, &Finding::id);
  if (known == findings.end()) return findings.push_back(std::move(finding));
  if (finding.cost_ns > known->cost_ns) std::swap(finding, *known);
  known->cost_ns += finding.cost_ns;
  known->idle_ns = known->idle_ns.value_or(0) + finding.idle_ns.value_or(0);
}

}  // namespace clgap
