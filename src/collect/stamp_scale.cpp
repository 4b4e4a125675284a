#include "collect/stamp_scale.hpp"

#include <fmt/core.h>

#include <thread>

namespace clgap {
namespace {

struct ClockPair {
  std::uint64_t stamp = 0;
  HostTime time;
};

/// The tightest of a few tries, as any one may be preempted.
ClockPair read_pair() {
  ClockPair best;
  std::uint64_t best_width = UINT64_MAX;
  for (int i = 0; i < 16; ++i) {
    const std::uint64_t before = wire::read_clock(wire::Clock::tsc);
    const HostTime time = host_now();
    const std::uint64_t width = wire::read_clock(wire::Clock::tsc) - before;
    if (width >= best_width) continue;
    best_width = width;
    best = {before + (width / 2), time};
  }
  return best;
}

const ClockPair& first_pair() {
  static const ClockPair pair = read_pair();
  return pair;
}

}  // namespace

void StampScale::start_measuring() { first_pair(); }

StampScale::StampScale(wire::Clock clock, double stamp_ns) {
  if (clock != wire::Clock::tsc) return;
  // A pair is good to about 10 ns, so this gives the rate to within 1 ppm.
  std::this_thread::sleep_until(first_pair().time + std::chrono::milliseconds(20));
  const ClockPair pair = read_pair();
  origin_ = pair.stamp;
  origin_ns_ = pair.time.time_since_epoch().count();
  stamp_ns_ = stamp_ns > 0 ? stamp_ns
                           : as_double(pair.time - first_pair().time) /
                                 static_cast<double>(pair.stamp - first_pair().stamp);
  description_ = fmt::format("tsc at {:.6f} GHz", 1 / stamp_ns_);
}

}  // namespace clgap
