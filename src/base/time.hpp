#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <ctime>

namespace clgap {

using Nanos = std::chrono::nanoseconds;

/// An instant on the host's monotonic clock.
using HostTime = std::chrono::time_point<std::chrono::steady_clock, Nanos>;

/// Well within what 64 bits of nanoseconds hold.
inline constexpr Nanos longest_job = std::chrono::years(50);

inline HostTime host_now() { return std::chrono::steady_clock::now(); }

inline std::int64_t unix_now_ns() {
  return Nanos(std::chrono::system_clock::now().time_since_epoch()).count();
}

/// CPU time of all threads of this process, the driver's included.
inline Nanos process_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Nanos(time.tv_nsec);
}

inline double as_double(Nanos time) { return static_cast<double>(time.count()); }

/// For sums of non-negative times that overlap, and so are not bounded by wall time.
inline Nanos saturating_add(Nanos a, Nanos b) {
  return a > Nanos::max() - b ? Nanos::max() : a + b;
}

/// What `total` has more than `part`, or 0.
template <class Number>
constexpr Number beyond(Number total, Number part) {
  return total - std::min(total, part);
}

/// Rounds to whole nanoseconds. Saturates at 146 years, so that two results can still be added.
inline std::int64_t round_ns(double nanoseconds) {
  constexpr double limit = 4.6e18;
  if (!(std::abs(nanoseconds) < limit)) {
    return static_cast<std::int64_t>(std::copysign(limit, nanoseconds));
  }
  return static_cast<std::int64_t>(nanoseconds + std::copysign(0.5, nanoseconds));
}

}  // namespace clgap
