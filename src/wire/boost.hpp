#pragma once

#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "wire/entry_points.hpp"

// What the booster shares with the recorder, which loads it, and with a collector.
namespace clgap::wire {

/// The fixes' names, joined by commas; "trial"; and "tested", which keeps `pin` to the drivers on
/// which it has been tested. Without it the booster is not loaded.
inline constexpr const char* boost_variable = "CLGAP_BOOST";
inline constexpr const char* booster_library = "libclgap_booster.so";

enum class FixId : std::uint8_t { pin, flush, sleep_waits, defer_waits };
inline constexpr std::array<std::string_view, 4> fix_names{"pin", "flush", "sleep-waits",
                                                           "defer-waits"};
inline constexpr std::size_t fix_count = fix_names.size();

/// A bit for each fix.
using FixSet = std::uint32_t;
constexpr FixSet bit_of(FixId fix) { return 1U << static_cast<unsigned>(fix); }

/// Why a fix does nothing.
enum class Hindrance : std::uint8_t {
  none,
  // These hold for good.
  threads,
  callback,
  user_event,
  shared_memory,
  extension,
  forked,
  too_many_objects,
  driver_error,
  no_watch,
  failed_trial,
  untested_driver,
  no_source,
  // These describe the loop.
  nothing_to_do,
  no_repeated_copies,
  short_lived_memory,
  unfit_memory,
  no_host_work,
  short_waits,
  no_spinning,
  uneven_waits,
  waits_are_needed,
  may_print,
  host_memory,
  out_of_order,
  several_queues,
};

/// A time, and the square of its 95% half-width, so that figures can be added.
struct Figure {
  double ns = 0;
  double squared_margin = 0;

  Figure& operator+=(const Figure& more) {
    ns += more.ns;
    squared_margin += more.squared_margin;
    return *this;
  }
};

struct Saving {
  Figure wall;
  Figure cpu;
};

struct FixTally {
  Saving saved;         // its share of what was saved
  Saving worth;         // if it alone had been on in all of `tried_ns`
  double tried_ns = 0;  // what the iterations in which it was on trial take without any fix
  double on_ns = 0;     // the same of those in which it was on
  std::uint64_t hindrance = 0;
};

/// The results of a process's experiment so far. Only the loops' iterations count.
struct BoostTally {
  FixSet asked = 0;
  FixSet kept = 0;
  std::uint64_t trial = 0;
  std::uint64_t iterations = 0;
  std::uint64_t measured_iterations = 0;  // of experiments that had enough rounds
  // What those take without any fix, and with the fixes that were kept.
  double before_ns = 0;
  double after_ns = 0;
  Saving saved;
  std::array<FixTally, fix_count> fixes;
  std::uint64_t pinned_ranges = 0;  // at the most
  std::uint64_t pinned_bytes = 0;
};

/// A tally in a pool. The job fills the copy that is not the current one, so a killed job leaves a
/// whole one.
class SharedTally {
 public:
  void store(const BoostTally& tally) {
    const std::uint64_t next = version_.load() + 1;
    const auto words = std::bit_cast<Words>(tally);
    for (std::size_t i = 0; i < words.size(); ++i) copies_[next % 2][i].store(words[i]);
    version_.store(next);
  }

  /// Nothing if the job is not boosted, or never stops writing.
  [[nodiscard]] std::optional<BoostTally> load() const {
    for (int tries = 0; tries < 8; ++tries) {
      const std::uint64_t version = version_.load();
      if (version == 0) break;
      Words words{};
      for (std::size_t i = 0; i < words.size(); ++i) words[i] = copies_[version % 2][i].load();
      if (version_.load() == version) return std::bit_cast<BoostTally>(words);
    }
    return std::nullopt;
  }

 private:
  using Words = std::array<std::uint64_t, sizeof(BoostTally) / sizeof(std::uint64_t)>;

  std::atomic<std::uint64_t> version_;
  std::array<std::array<std::atomic<std::uint64_t>, Words().size()>, 2> copies_;
};

/// What the recorder offers the booster. In a process that is not recorded, the last four do
/// nothing.
struct RecorderServices {
  void* (*hook)(Function function);    // records a call, and passes it on
  void* (*driver)(Function function);  // only passes it on
  /// Runs `work`, and records its time as a call of `function`, or if `own` as clgap's own work.
  void (*spend)(Function function, bool own, void (*work)(void* data), void* data);
  void (*note_pinned)(const void* start, std::uint64_t bytes);
  void (*note_unpinned)(const void* start);
  void (*publish)(const BoostTally& tally);
};

/// The booster's one export. It returns what a program should call for `function`.
using BoosterEntry = void*(const RecorderServices* recorder, Function function);
inline constexpr const char* booster_entry = "clgap_booster_hook";

}  // namespace clgap::wire
