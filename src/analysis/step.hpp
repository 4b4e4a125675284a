#pragma once

#include <cstdint>

#include "analysis/loop.hpp"
#include "analysis/place_book.hpp"
#include "analysis/time_use.hpp"

namespace clgap {

struct ChoreUse {
  std::uint32_t count = 0;
  PlaceId place = PlaceId::none;
  std::int64_t calls_ns = 0;
};

/// What a thread did between two of its enqueues or waits.
struct Interlude {
  std::int64_t length_ns = 0;  // without the recorder's own work
  EnumArray<Chore, ChoreUse> chores;
  std::int64_t python_making_ns = 0;
  bool has_chores = false;
  bool flushed = false;

  void add_chores(const Interlude& other) {
    if (!other.has_chores) return;
    has_chores = true;
    for (const Chore chore : all_of<Chore>()) {
      chores[chore].count += other.chores[chore].count;
      chores[chore].calls_ns += other.chores[chore].calls_ns;
      if (other.chores[chore].count > 0) chores[chore].place = other.chores[chore].place;
    }
    python_making_ns += other.python_making_ns;
  }
  void add(const Interlude& other) {
    add_chores(other);
    length_ns += other.length_ns;
  }
};

/// An enqueue or a wait, and the interlude before it.
struct Mark {
  HostTime exit;
  ThreadId thread{};
  Token token = Token::none;  // none for a wait
  PlaceId place = PlaceId::none;
  bool waits = false;  // for the thread's newest command
  Command command;
  std::int64_t call_ns = 0;
  Interlude before;
  /// The command's time on the device, and how many launches that stands for; 0 if it is not known.
  double launches = 0;
  std::int64_t device_ns = 0;
};

/// A command of one thread, from the end of the step before it until its own wait has returned.
struct ThreadStep {
  ThreadStep(const Mark& enqueue, const TimeUse& now) : mark(enqueue), end(now) {}

  Mark mark;
  TimeUse end;
  std::int64_t entry_ns = 0;  // of its enqueue, in elapsed time
  std::int64_t host_ns = 0;
  std::int64_t overhead_ns = 0;
  std::int64_t kernels_in_call_ns = 0;
  std::int64_t wait_pause_ns = 0;
  PlaceId previous = PlaceId::none;
  PlaceId wait = PlaceId::none;
  bool waited = false;
  bool waited_for_earlier = false;
  bool flushed = false;
  Interlude afterwards;  // before waits that had nothing to wait for; it goes to the next step

  /// The running totals at its enqueue, given those at the end of the step before it. What it took
  /// from there is known exactly, and its classes as well as the pause before it allows.
  [[nodiscard]] TimeUse entry_from(const TimeUse& before) const {
    TimeUse entry = before.elapsed_ns < end.elapsed_ns ? before : end;
    std::int64_t left_ns = std::max<std::int64_t>(entry_ns - entry.elapsed_ns, 0);
    entry.elapsed_ns = entry_ns;
    for (std::size_t kind = entry.exact.values.size(); kind-- > 0;) {
      const std::int64_t part_ns =
          std::min(left_ns, end.exact.values[kind] - entry.exact.values[kind]);
      entry.exact.values[kind] += part_ns;
      left_ns -= part_ns;
    }
    return entry;
  }
};

}  // namespace clgap
