#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/evidence.hpp"

namespace clgap {

enum class FindingId : std::uint8_t {
  host_work,
  stall,
  blocking_waits,
  pageable_transfers,
  rebuild_in_loop,
  recreate_in_loop,
  missing_flush,
  read_waits_for_kernels,
  busy_wait,
  warm_up,
  small_kernels,
  profiling_cost,
  event_leak,
  slowdown,
  device_bound,
  launch_bound,
  start_up,
  compile,
  late_start,
  slow_calls,
  user_events,
  host_blocked,
  throttled,
  repeated_upload,
  small_transfers,
  slow_transfers,
  work_size,
  devices_take_turns,
  shared_device,
};
constexpr auto enum_names(FindingId /*tag*/) {
  return names("host-work", "stall", "blocking-waits", "pageable-transfers", "rebuild-in-loop",
               "recreate-in-loop", "missing-flush", "read-waits-for-kernels", "busy-wait",
               "warm-up", "small-kernels", "profiling-cost", "event-leak", "slowdown",
               "device-bound", "launch-bound", "start-up", "compile", "late-start", "slow-calls",
               "user-events", "host-blocked", "throttled", "repeated-upload", "small-transfers",
               "slow-transfers", "work-size", "devices-take-turns", "shared-device");
}

/// A change to a program.
enum class Remedy : std::uint8_t {
  overlap_host,
  shorten_host,
  cheapen_host,
  find_pause,
  wait_less,
  wait_per_batch,
  keep_copy_events,
  pin_memory,
  build_once,
  make_kernels_once,
  make_buffers_once,
  flush,
  look_at_kernels,
  sleep_in_waits,
  wait_instead_of_polling,
  warm_up_apart,
  fuse_kernels,
  stop_profiling,
  time_less,
  release_events,
  find_growth_on_host,
  find_growth_on_device,
  tune_kernels,
  move_less,
  launch_less,
  lighten_launches,
  tune_loop,
  cache_binaries,
  keep_work_sizes,
  shorten_start,
  keep_processes,
  shorten_end,
  leave_interpreter,
  give_cpu,
  block_less,
  keep_on_device,
  chain_with_events,
  pin_in_place,
  stay_on_device,
  find_late_start,
  keep_queues,
  call_less,
  release_sooner,
  cool_device,
  upload_once,
  join_copies,
  reuse_host_memory,
  copy_contiguously,
  pad_work,
  enlarge_groups,
  split_work,
  drive_together,
  own_device,
  sleep_less,
  hurry_other_thread,
};

/// Who makes the OpenCL calls, and so in whose terms a remedy is given.
enum class Caller : std::uint8_t { c, pyopencl, library };

/// What is said of a finding.
struct FindingWords {
  std::string title;  // a few words
  std::string text;   // the evidence
  std::string advice;
};

/// A finding from a saved report has only its words.
using Evidence = std::variant<
    FindingWords, evidence::WarmUp, evidence::Stalls, Slowdown, evidence::Rebuilds,
    evidence::Recreations, evidence::HostWork, evidence::MissingFlush, evidence::OwnProfiling,
    evidence::OurTiming, evidence::PageableTransfers, evidence::BlockingWaits,
    evidence::SmallKernels, evidence::EventLeak, evidence::WaitingRead, evidence::Polling,
    evidence::SpinningDriver, evidence::DeviceBound, evidence::LaunchBound, evidence::Compiling,
    evidence::StartUp, evidence::ShutDown, evidence::DroppedEvent, evidence::LateStart,
    evidence::SlowCalls, evidence::UserEvents, evidence::HostBlocked, evidence::HostThrottled,
    evidence::DeviceThrottled, evidence::RepeatedUpload, evidence::SmallTransfers,
    evidence::SlowTransfer, evidence::WorkSize, evidence::DevicesTakeTurns, evidence::SharedDevice>;

struct Finding {
  FindingId id = FindingId::device_bound;
  std::int64_t cost_ns = 0;
  MaybeSite site;
  Evidence evidence;
  std::vector<Remedy> remedies;
  Caller caller = Caller::c;
  MaybeNs projected_ns;
  std::int64_t error_ns = 0;
  std::uint64_t processes = 1;  // that have it. Its evidence is of the one where it costs the most.
  MaybeNs idle_ns;              // the part of its cost in which no device worked
  MaybeNs own_cost_ns;          // in that process
  bool is_of_boosted_job = false;  // not in reports
};

}  // namespace clgap
