#include "analysis/stretch_log.hpp"

namespace clgap {

void thin(std::vector<Stretch>& stretches, std::size_t most) {
  if (stretches.size() <= most) return;
  const std::size_t group = (stretches.size() + most - 1) / most;
  std::vector<Stretch> joined;
  for (std::size_t i = 0; i < stretches.size(); ++i) {
    if (i % group == 0) joined.push_back({.start_ns = stretches[i].start_ns, .estimated_ns = 0});
    MaybeNs& estimated_ns = joined.back().estimated_ns;
    estimated_ns = estimated_ns && stretches[i].estimated_ns
                       ? MaybeNs(*estimated_ns + *stretches[i].estimated_ns)
                       : std::nullopt;
    joined.back().ledger += stretches[i].ledger;
  }
  stretches = std::move(joined);
}

[[gnu::noinline]] void StretchLog::pass_edges(const TimeUse& before, const Booking& booking,
                                              std::int64_t length_ns) {
  if (booking.basis == Booking::Basis::left_out) return;
  // The second bound keeps a forged time from making the step overflow.
  while (before.elapsed_ns + length_ns >= next_ns_ && next_ns_ < longest_job.count()) {
    edges_.push_back(before);
    edges_.back().add(booking, next_ns_ - before.elapsed_ns);
    if (edges_.size() == most_) {
      keep_every_second(edges_);
      step_ns_ *= 2;
    }
    next_ns_ += step_ns_;
  }
}

std::vector<Stretch> StretchLog::report(const TimeUse& now, const PartLedger& ledger_of,
                                        std::int64_t skipped_ns) const {
  std::vector<Stretch> stretches;
  TimeUse from;
  for (std::size_t i = 0; i <= edges_.size(); ++i) {
    const TimeUse& to = i < edges_.size() ? edges_[i] : now;
    TimeUse part;
    part.add(from, to);
    if (part.elapsed_ns > 0) {
      stretches.push_back(
          {skipped_ns + from.elapsed_ns, ledger_of(part), part.elapsed_ns - total_ns(part.exact)});
    }
    from = to;
  }
  return stretches;
}

}  // namespace clgap
