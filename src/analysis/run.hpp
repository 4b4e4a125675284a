#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "analysis/ledger.hpp"
#include "base/device_info.hpp"
#include "base/stats.hpp"
#include "trace/events.hpp"

// What the analyser makes of one event stream. docs/json.md defines every field.
namespace clgap {

using MaybeNs = std::optional<std::int64_t>;

/// A time with its 95% interval, which a single sample does not have.
struct Range {
  std::int64_t value_ns = 0;
  MaybeNs low_ns;
  MaybeNs high_ns;

  static Range of(const Estimate& estimate) {
    Range range{.value_ns = round_ns(estimate.value)};
    if (const auto margin = estimate.margin()) {
      range.low_ns = round_ns(estimate.value - *margin);
      range.high_ns = round_ns(estimate.value + *margin);
    }
    return range;
  }
};

struct Distribution {
  std::uint64_t count = 0;
  std::int64_t mean_ns = 0;
  std::int64_t min_ns = 0;
  std::int64_t p50_ns = 0;
  std::int64_t p90_ns = 0;
  std::int64_t p99_ns = 0;
  std::int64_t max_ns = 0;
};

struct CommandStats {
  std::string name;
  CommandType type = CommandType::other;
  std::uint64_t count = 0;
  std::uint64_t timed = 0;
  std::uint64_t bytes = 0;
  MaybeNs device_ns;
  MaybeNs device_error_ns;
  std::int64_t overhead_ns = 0;
  MaybeNs p50_ns;
  MaybeNs p99_ns;
  std::optional<Distribution> queued_to_submit;
  std::optional<Distribution> submit_to_start;
  std::optional<Distribution> queued_to_start;
  std::optional<Distribution> start_to_end;
};

struct CallStats {
  std::string name;
  std::uint64_t count = 0;
  std::uint64_t failed = 0;
  std::int64_t total_ns = 0;
  std::int64_t max_ns = 0;
};

struct ClockQuality {
  MaybeNs resolution_ns;
  MaybeNs offset_error_ns;
  std::optional<double> drift_ppm;
  std::optional<double> drift_error_ppm;
};

struct DeviceUse {
  DeviceInfo info;
  MaybeNs busy_ns;
  MaybeNs idle_ns;
  ClockQuality clock;
};

struct QueueStats {
  std::uint64_t device = 0;
  bool out_of_order = false;
  std::uint64_t commands = 0;
  MaybeNs device_ns;
};

struct ThreadStats {
  std::uint64_t calls = 0;
  std::uint64_t commands = 0;
  std::uint64_t waits = 0;
  std::int64_t calls_ns = 0;
  std::int64_t waits_ns = 0;
};

enum class CostMethod : std::uint8_t { windows, calibration, direct, not_measured };
constexpr auto enum_names(CostMethod /*tag*/) {
  return names("windows", "calibration", "direct", "not-measured");
}

/// What recording cost a job.
struct RecordingCost {
  /// How the cost of timing a command is known.
  CostMethod method = CostMethod::not_measured;
  std::optional<Range> per_command;
  Range total;
  /// False if untimed commands ran on a profiling queue whose cost is not in `total`.
  bool covers_queues = true;
};

/// What only a recorded program has.
struct Recording {
  TimingMode timing = TimingMode::automatic;
  double budget_ratio = 0;
  std::string clock;
  double call_cost_ns = 0;
  std::uint64_t timed_commands = 0;
  std::uint64_t own_profiled_commands = 0;
  std::uint64_t own_event_commands = 0;  // timed, with the program's event on our profiling
  std::uint64_t idle_profiled_commands = 0;

  std::int64_t harvest_ns = 0;
  std::optional<Range> window_cost;
  RecordingCost cost;
  std::uint64_t live_buffer_bytes = 0;
  std::uint64_t peak_buffer_bytes = 0;
  std::uint64_t live_events = 0;
  std::uint64_t peak_events = 0;
  std::optional<std::string> unfinished_call;
  std::optional<std::int64_t> signal;
};

enum class TrustVerdict : std::uint8_t { trusted, partial, untrusted, unavailable };
constexpr auto enum_names(TrustVerdict /*tag*/) {
  return names("trusted", "partial", "untrusted", "unavailable");
}

struct TrustReason {
  std::string id;
  std::uint64_t count = 0;
  std::string text;
};

struct Trust {
  TrustVerdict verdict = TrustVerdict::unavailable;
  std::vector<TrustReason> reasons;
};

/// A stretch in which no device worked.
struct Gap {
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  LedgerClass cause = LedgerClass::host;
  std::optional<std::string> after;
  std::optional<std::string> before;
  std::optional<std::string> site;
};

struct Loop {
  std::uint64_t iterations = 0;
  std::int64_t period_ns = 0;
  std::vector<std::string> steps;
  Ledger ledger;  // of one iteration
};

struct Finding {
  std::string id;
  std::int64_t cost_ns = 0;
  std::optional<std::string> site;
  std::string text;
  std::string advice;
};

struct Run {
  std::string name;
  std::string host;
  std::int64_t pid = 0;
  std::optional<std::int64_t> rank;
  std::vector<DeviceUse> devices;
  std::int64_t wall_ns = 0;
  MaybeNs cpu_ns;
  std::int64_t startup_ns = 0;
  Ledger ledger;
  std::int64_t ledger_error_ns = 0;
  MaybeNs event_sum_ns;
  MaybeNs queue_wait_sum_ns;
  std::vector<CommandStats> commands;
  std::vector<CallStats> calls;
  std::vector<QueueStats> queues;
  std::vector<ThreadStats> threads;
  std::optional<Recording> recording;
  Trust trust;
  std::optional<Loop> loop;
  std::vector<Gap> gaps;
  std::vector<Finding> findings;
  bool complete = false;
  std::uint64_t lost = 0;
};

inline std::uint64_t command_count(const Run& run) {
  std::uint64_t count = 0;
  for (const CommandStats& command : run.commands) count += command.count;
  return count;
}

}  // namespace clgap
