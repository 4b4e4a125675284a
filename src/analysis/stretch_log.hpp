#pragma once

#include <cstdint>
#include <vector>

#include "analysis/pictures.hpp"
#include "analysis/time_use.hpp"

namespace clgap {

/// The ledger over time: the running totals at even steps, which double as the run grows.
class StretchLog {
 public:
  explicit StretchLog(std::size_t most) : most_(most) {}

  /// `before` is the running totals without this booking.
  void book(const TimeUse& before, const Booking& booking, std::int64_t length_ns) {
    if (before.elapsed_ns + length_ns >= next_ns_) pass_edges(before, booking, length_ns);
  }

  [[nodiscard]] std::vector<Stretch> report(const TimeUse& now, const PartLedger& ledger_of,
                                            std::int64_t skipped_ns) const;

 private:
  void pass_edges(const TimeUse& before, const Booking& booking, std::int64_t length_ns);

  std::size_t most_;  // even
  std::vector<TimeUse> edges_;
  std::int64_t step_ns_ = finest_stretch_ns;
  std::int64_t next_ns_ = step_ns_;
};

}  // namespace clgap
