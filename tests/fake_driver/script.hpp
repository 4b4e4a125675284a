#pragma once

#include <cstdint>

namespace fake {

/// What the driver does, from FAKE_OPENCL="key=value,key=value". Times are nanoseconds. The
/// defaults are odd so that they do not look like the ticks of a coarse clock.
struct Script {
  std::int64_t devices = 1;
  std::int64_t nvidia = 0;  // poses as the driver on which profiling can be switched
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
  std::int64_t jitter = 0;  // START to END varies by up to this many percent
  std::int64_t seed = 1;
  std::int64_t lazy = 0;  // commands start only at a flush or a wait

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
  std::int64_t fail_command = 0;
  std::int64_t lose_device = 0;
  std::int64_t corrupt_pinned = 0;  // reads into pinned memory flip a bit
  std::int64_t loop_limit = 0;      // the built-in kernel's loop ends after this many trips
};

const Script& script();

}  // namespace fake
