#pragma once

#include <cstdint>

namespace fake {

/// What the driver does, from FAKE_OPENCL="key=value,key=value". Times are nanoseconds. The
/// defaults are odd so that they do not look like the ticks of a coarse clock.
struct Script {
  std::int64_t devices = 1;
  std::int64_t identity = 0;  // a device gives: 0 its PCI address, 1 that as a UUID, 2 neither
  std::int64_t nvidia = 0;    // switches profiling, and stamps QUEUED only at a release
  std::int64_t rocm = 0;      // behaves as AMD's driver does: see rocm.hpp
  std::int64_t intel = 0;     // a queue starts at its own flush, which a status query causes too
  std::int64_t memory = std::int64_t{1} << 30;

  std::int64_t enqueue = 2002;    // an enqueue call; QUEUED lies in its middle
  std::int64_t profile = 0;       // more before that, for an event on a profiling queue
  std::int64_t idle_profile = 0;  // more before that, for any command on one
  std::int64_t staging = 0;       // more before that, for a transfer of pageable memory
  std::int64_t submit = 3001;     // QUEUED to SUBMIT
  std::int64_t dispatch = 7001;   // QUEUED to START on an idle device
  std::int64_t kernel = 5003;     // START to END, before any trips of the built-in kernel
  std::int64_t trip = 100;
  std::int64_t transfer = 40'009;  // START to END
  std::int64_t completion = 3007;  // END to the return of a wait
  std::int64_t flush = 101;
  std::int64_t query = 25;  // clGetEventProfilingInfo and clGetEventInfo
  std::int64_t build = 1'000'003;
  std::int64_t jitter = 0;        // START to END varies by up to this many percent
  std::int64_t tail = 0;          // one kernel in this many...
  std::int64_t tail_factor = 10;  // ...takes so many times as long
  std::int64_t event_length =
      0;  // more from START to END, for a kernel's event on a profiling queue
  std::int64_t slow_argument = 0;  // this call of clSetKernelArg takes half a second
  std::int64_t seed = 1;
  std::int64_t compute_units = 1;
  std::int64_t group = 0;         // more from START to END, for each work-group
  std::int64_t byte_ps = 0;       // more for each byte of a transfer, in picoseconds
  std::int64_t pageable_ps = 0;   // and more again for pageable memory
  std::int64_t new_page_ps = 0;   // and for memory that has never been touched
  std::int64_t row = 0;           // and for each row of a rectangle
  std::int64_t make_queue = 0;    // clCreateCommandQueue
  std::int64_t migrate = 0;       // more before a kernel starts, if the last ran on another device
  std::int64_t late_compile = 0;  // likewise, at each new local size
  std::int64_t first_use = 0;     // likewise, at the first launch with a buffer
  std::int64_t lazy = 0;          // commands start only at a flush or a wait

  // Only on ROCm.
  std::int64_t pinning = 0;       // in place of `staging`, for more than 1 MiB
  std::int64_t copy_profile = 0;  // more for every copy, once one has been profiled
  std::int64_t zero_copy = 503;   // START to END of a map or unmap of host-accessible memory
  std::int64_t late_copy = 1009;  // START to END of a copy that is made after its stamps
  std::int64_t bad_switch = 0;    // a BadSwitch

  // The virtual clock's. CLOCK_BOOTTIME counts these, and CLOCK_MONOTONIC does not.
  std::int64_t suspended = 0;      // before the process began
  std::int64_t suspend_after = 0;  // this long after that...
  std::int64_t suspend = 0;        // ...the machine sleeps for this long

  // Faults of the stamps.
  std::int64_t second_clock = 0;  // added to START and END
  std::int64_t zero_markers = 0;
  std::int64_t garbage_markers = 0;
  std::int64_t early_markers = 0;
  std::int64_t constant = 0;  // every command's stamps are this and the next three numbers
  std::int64_t too_fast = 1;  // factors
  std::int64_t too_slow = 1;
  std::int64_t shared = 0;  // the commands of one wait get one START and END
  std::int64_t drift_ppm = 0;
  std::int64_t step_after = 0;  // this long after the first call...
  std::int64_t step = 0;        // ...the clock jumps by this
  std::int64_t tick = 1;

  // Other faults. Those with a number strike that command on a profiling queue, counted from 1.
  std::int64_t no_profiling = 0;
  std::int64_t no_stamps = 0;  // a queue takes the profiling bit, and its events have no times
  std::int64_t fail_command = 0;
  std::int64_t lose_device = 0;
  std::int64_t corrupt_pinned = 0;  // reads into pinned memory flip a bit
  std::int64_t loop_limit = 0;      // the built-in kernel's loop ends after this many trips
};

/// What clSetCommandQueueProperty does in place of its job.
enum BadSwitch : std::uint8_t { aborts = 1, does_nothing, drops_earlier_stamps };

const Script& script();

}  // namespace fake
