#pragma once

#include <utility>
#include <vector>

#include "analysis/loop_finder.hpp"
#include "analysis/ring.hpp"
#include "analysis/step.hpp"

namespace clgap {

/// Holds marks until the ledger has reached them, and then makes steps of them, each with the time
/// that was booked in it.
class StepLog {
 public:
  StepLog(const RecentPast& past, std::size_t search_steps) : loops_(past, search_steps) {}

  /// Room for a mark that `cancel` takes back.
  Mark& add() { return marks_.add(); }
  void cancel() { marks_.pop_back(); }
  /// The number of the mark that was added last.
  [[nodiscard]] std::uint64_t last_number() const { return marks_.last_number(); }
  void add_duration(std::uint64_t number, Nanos duration, double launches);

  void book(const Booking& booking, HostTime begin, HostTime end) {
    while (!marks_.empty() && marks_.front().exit <= end) {
      const HostTime at = std::max(marks_.front().exit, begin);
      add_time(booking, at - std::exchange(begin, at));
      take_mark();
    }
    add_time(booking, end - begin);
  }
  /// For marks that lie behind the closed time.
  void take_marks(HostTime until);

  [[nodiscard]] std::size_t waiting() const { return marks_.size(); }
  [[nodiscard]] const TimeUse& time() const { return time_; }

  LoopFinder& loops() { return loops_; }

  /// Gives a gap the sites of the calls on both sides of its longest part. `start_ns` counts from
  /// the first booking.
  void locate(const SiteLookup& sites, std::int64_t start_ns, Gap& gap) const;

 private:
  /// The time between two marks of any threads, in much of which no device worked.
  struct Lull {
    std::int64_t idle_ns = 0;
    std::int64_t begin_ns = 0;
    std::int64_t end_ns = 0;
    PlaceId after = PlaceId::none;
    PlaceId before = PlaceId::none;
    PlaceId build = PlaceId::none;
  };

  void add_time(const Booking& booking, Nanos length) {
    time_.add(booking, length.count());
    if (booking.delayed == Owner::none || booking.unflushed) return;
    if (index_of(booking.delayed) >= overhead_ns_.size())
      overhead_ns_.resize(index_of(booking.delayed) + 1);
    overhead_ns_[index_of(booking.delayed)] +=
        length.count() + TimeUse::stands_for(booking, length.count());
  }
  void take_mark();
  void take_command(Mark& mark, ThreadStep* previous);
  void take_wait(const Mark& mark, ThreadStep& step);
  void take_overhead(ThreadStep& step);
  void keep_if_long(const Mark& mark);

  Ring<Mark> marks_;
  TimeUse time_;
  std::vector<std::int64_t> overhead_ns_;  // by row, since a step last took it
  LoopFinder loops_;
  std::vector<Lull> lulls_;  // a heap, with the shortest in front
  Lull last_;                // where the next begins; `idle_ns` is a running total
};

}  // namespace clgap
