#pragma once

#include <optional>
#include <vector>

#include "analysis/command_tally.hpp"
#include "analysis/step.hpp"

namespace clgap {

/// What turns numbers into names and running totals into ledgers, for a report.
struct Legend {
  const SiteLookup* sites = nullptr;
  const CommandTally* commands = nullptr;
  PartLedger ledger_of;
};

/// Sums steps by their place in the program.
class StepTally {
 public:
  /// Returns whether a pause of the step was far longer than is usual at its place. `alone` says
  /// that it is a whole pass.
  bool add(const ThreadStep& step, bool alone = false);

  /// One for each place, in order of appearance.
  [[nodiscard]] std::vector<StepStats> steps(const Legend& legend) const;
  [[nodiscard]] std::vector<ChoreStats> chores(const Legend& legend) const;
  /// Where `steps` has the place, or nothing.
  [[nodiscard]] std::optional<std::size_t> position(PlaceId place) const;

 private:
  static constexpr std::size_t most_rows = 4096;

  /// Follows the median of a pause, to tell a checkpoint or a stall from the usual.
  class UsualPause {
   public:
    /// Returns the part of `pause_ns` that is rare.
    std::int64_t add(std::int64_t pause_ns);

   private:
    std::int64_t median_ns_ = -1;
    int rare_in_a_row_ = 0;
  };
  struct Row {
    PlaceId place = PlaceId::none;
    PlaceId previous = PlaceId::none;
    PlaceId wait = PlaceId::none;
    Token token = Token::none;
    StepStats sums;
    double launches = 0;
    double device_ns = 0;
    UsualPause pause;
    UsualPause wait_pause;
  };

  void add_chores(const Interlude& interlude);

  std::vector<Row> rows_;
  std::vector<std::uint16_t> positions_;  // by place, counted from 1
  EnumArray<Chore, ChoreStats> chores_;
  EnumArray<Chore, std::vector<PlaceId>> chore_places_;  // the first few
};

}  // namespace clgap
