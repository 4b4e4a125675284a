#include "analysis/step_log.hpp"

#include <algorithm>
#include <utility>

namespace clgap {
namespace {

/// Several for each gap that a report shows.
constexpr std::size_t most_lulls = 64;

}  // namespace

void StepLog::add_duration(std::uint64_t number, Nanos duration, double launches) {
  if (!marks_.holds(number)) return;
  Mark& mark = marks_[number];
  mark.device_ns = duration.count();
  mark.launches = launches;
}

void StepLog::take_marks(HostTime until) {
  while (!marks_.empty() && marks_.front().exit <= until) take_mark();
}

void StepLog::keep_if_long(const Mark& mark) {
  const std::int64_t idle_ns = time_.idle_ns();
  const Lull lull{idle_ns - std::exchange(last_.idle_ns, idle_ns),
                  std::exchange(last_.end_ns, time_.elapsed_ns),
                  time_.elapsed_ns,
                  std::exchange(last_.before, mark.place),
                  mark.place,
                  mark.before.chores[Chore::program].place};
  if (lulls_.size() == most_lulls) {
    if (lull.idle_ns <= lulls_.front().idle_ns) return;
    std::ranges::pop_heap(lulls_, std::greater{}, &Lull::idle_ns);
    lulls_.pop_back();
  }
  lulls_.push_back(lull);
  std::ranges::push_heap(lulls_, std::greater{}, &Lull::idle_ns);
}

void StepLog::take_command(Mark& mark, ThreadStep* previous) {
  const auto since = [&](auto total) {
    return previous == nullptr ? 0 : total(time_) - total(previous->end);
  };
  const std::int64_t host_ns =
      since([](const TimeUse& it) { return it.weighted_ns(LedgerClass::host); });
  const std::int64_t kernel_ns =
      since([](const TimeUse& it) { return it.exact[LedgerClass::kernel]; });
  const PlaceId previous_place = previous == nullptr ? PlaceId::none : previous->mark.place;
  if (previous != nullptr && !previous->waited && mark.before.flushed) previous->flushed = true;

  // Kernels may also have run during the pause, so only the rest surely fell in the call.
  const std::int64_t kernels_in_call_ns =
      std::max<std::int64_t>(std::min(kernel_ns - mark.before.length_ns, mark.call_ns), 0);
  if (previous != nullptr) mark.before.add(previous->afterwards);
  ThreadStep& step = loops_.add_step(mark, time_);
  step.entry_ns = std::max<std::int64_t>(time_.elapsed_ns - mark.call_ns, 0);
  step.host_ns = host_ns;
  step.kernels_in_call_ns = kernels_in_call_ns;
  step.previous = previous_place;
  step.waited = mark.waits;
  take_overhead(step);
}

void StepLog::take_overhead(ThreadStep& step) {
  const std::size_t row = index_of(row_of(step.mark.token));
  if (row < overhead_ns_.size()) step.overhead_ns += std::exchange(overhead_ns_[row], 0);
}

void StepLog::take_wait(const Mark& mark, ThreadStep& step) {
  const bool device_worked =
      time_.elapsed_ns - step.end.elapsed_ns > time_.idle_ns() - step.end.idle_ns();
  // A wait with nothing to wait for must not draw the step out, as one at the program's end would.
  if (step.waited && !device_worked) {
    step.afterwards.add(mark.before);
    return;
  }
  step.host_ns += time_.weighted_ns(LedgerClass::host) - step.end.weighted_ns(LedgerClass::host);
  step.end = time_;
  step.wait_pause_ns += mark.before.length_ns;
  step.flushed = step.flushed || mark.before.flushed;
  step.mark.before.add_chores(mark.before);
  if (mark.waits && !std::exchange(step.waited, true)) step.wait = mark.place;
  if (!mark.waits && device_worked) step.waited_for_earlier = true;
  take_overhead(step);
}

[[gnu::noinline, gnu::flatten]] void StepLog::take_mark() {
  Mark& mark = marks_.front();
  keep_if_long(mark);
  ThreadStep* newest = loops_.newest(mark.thread);
  if (mark.token != Token::none) {
    take_command(mark, newest);
  } else if (newest != nullptr) {
    take_wait(mark, *newest);
  }
  marks_.pop_front();
}

void StepLog::locate(const SiteLookup& sites, std::int64_t start_ns, Gap& gap) const {
  const auto overlap_ns = [&](const Lull& it) {
    return std::min(it.end_ns, start_ns + gap.duration_ns) - std::max(it.begin_ns, start_ns);
  };
  // What follows the last mark has no call after it.
  Lull lull{.begin_ns = last_.end_ns, .end_ns = time_.elapsed_ns, .after = last_.before};
  for (const Lull& other : lulls_) {
    if (overlap_ns(other) > overlap_ns(lull)) lull = other;
  }
  if (3 * overlap_ns(lull) < gap.duration_ns) return;
  gap.after_site = sites.site(lull.after);
  gap.site = sites.site(gap.cause == LedgerClass::build ? lull.build : lull.before);
}

}  // namespace clgap
