#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <span>
#include <vector>

#include "model/run.hpp"

namespace clgap {

/// A run under diagnosis. Each finding takes its cost out of the time that is left, so no time is
/// claimed twice.
class FindingContext {
 public:
  /// The run must have its working time.
  FindingContext(const Run& run, std::int64_t clgap_ns);

  [[nodiscard]] const Run& run() const { return *run_; }
  /// What clgap's own timing cost the run.
  [[nodiscard]] std::int64_t clgap_ns() const { return clgap_ns_; }
  [[nodiscard]] const WorkingTime& working() const { return *run_->working; }
  [[nodiscard]] std::int64_t working_ns() const { return total_ns(working().ledger); }
  /// Those of the loops, or without any the most costly of the run.
  [[nodiscard]] std::span<const StepStats* const> steps() const { return steps_; }
  template <class Value>
  [[nodiscard]] double sum(Value value) const {
    double total = 0;
    for (const StepStats* step : steps_) total += static_cast<double>(std::invoke(value, *step));
    return total;
  }
  /// The step with the most of `value`, or null if none has any.
  template <class Value>
  [[nodiscard]] const StepStats* most(Value value) const {
    const auto of = [&](const StepStats* step) {
      return static_cast<double>(std::invoke(value, *step));
    };
    const auto found = std::ranges::max_element(steps_, {}, of);
    return found != steps_.end() && of(*found) > 0 ? *found : nullptr;
  }
  [[nodiscard]] bool is_on_cpu(const StepStats& step) const {
    return step.device < run_->devices.size() && run_->devices[step.device].info.type == "cpu";
  }

  /// The run's row of the step's command, or null.
  [[nodiscard]] const CommandStats* row_of(const StepStats& step) const;
  /// The most that a launch and its wait cost on these devices, when nothing else holds them up.
  [[nodiscard]] std::int64_t wait_limit_ns() const { return wait_limit_ns_; }
  /// A step's overhead beyond that, if it is more than `times` that.
  [[nodiscard]] double lateness_ns(const StepStats& step, double times) const;
  /// What its transfers would take at the device's bandwidth for such memory, if that is known.
  [[nodiscard]] std::optional<double> least_transfer_ns(const StepStats& step, bool pinned) const;
  /// Only if they show that its host memory is new each time.
  [[nodiscard]] std::optional<double> faults_per_mib(const StepStats& step) const;

  /// The working time's host samples, without the time that has been taken.
  [[nodiscard]] std::span<const HostLine> host_lines() const { return host_lines_; }
  /// For host time that was taken without going by samples. It comes off the line that fits it
  /// best.
  void discount_host_line(std::int64_t taken_ns);

  [[nodiscard]] std::int64_t left_ns(LedgerClass kind) const { return left_[kind]; }
  [[nodiscard]] std::int64_t launch_overhead_ns() const {
    std::int64_t left_ns = 0;
    for (const LedgerClass kind : launch_classes) left_ns += left_[kind];
    return left_ns;
  }
  /// Each returns what it could take.
  std::int64_t take(LedgerClass kind, std::int64_t wanted_ns = INT64_MAX) {
    const std::int64_t taken_ns =
        std::clamp<std::int64_t>(wanted_ns, 0, std::max<std::int64_t>(left_[kind], 0));
    left_[kind] -= taken_ns;
    if (kind <= LedgerClass::unknown) not_idle_ns_ += taken_ns;
    return taken_ns;
  }
  /// From dispatch, completion and enqueue alike.
  std::int64_t take_launch_overhead(std::int64_t wanted_ns = INT64_MAX);
  /// Of commands' own time, the share that no other command hides.
  std::int64_t take_device_time(LedgerClass kind, double device_ns);

  /// Whether a cost is worth a reader's time.
  [[nodiscard]] bool matters(std::int64_t cost_ns) const {
    constexpr std::int64_t least_ns = 1'000'000;
    return cost_ns >= std::max(least_ns, working_ns() / 100);
  }
  void begin_rule() { not_idle_ns_ = 0; }
  /// Its cost is what the rule has taken. It joins an earlier one with its id.
  void add(Finding finding);

  std::vector<Finding> findings;

 private:
  static constexpr std::array launch_classes{LedgerClass::dispatch, LedgerClass::completion,
                                             LedgerClass::enqueue};

  const Run* run_;
  std::int64_t clgap_ns_;
  Ledger left_;
  std::vector<const StepStats*> steps_;
  std::vector<HostLine> host_lines_;
  std::int64_t wait_limit_ns_ = 0;
  std::int64_t not_idle_ns_ = 0;  // of what the rule in hand has taken
};

}  // namespace clgap
