#pragma once

#include <cstdint>

#include "booster/rounds.hpp"

namespace clgap::booster {

/// Says which fixes are on in each iteration of a loop, and sums what they save.
///
/// A round runs each arm for one block of iterations, in random order. Before a block comes one
/// iteration that is not measured, in which the fixes take effect, unless iterations are long and
/// the change is at once. After a round comes a stretch of the best arm, which grows to 32 times
/// the round's length.
class Experiment {
 public:
  struct Reading {
    std::int64_t wall_ns = 0;
    std::int64_t cpu_ns = 0;
    std::int64_t switching_ns = 0;  // in all so far
  };

  Experiment(wire::FixSet asked, bool trial, std::uint64_t seed);

  void begin_loop(std::int64_t period_ns);
  void end_loop();

  /// Counts an iteration that has ended. If true, call `advance` before the next.
  bool count_iteration() {
    ++tally_.iterations;
    return --left_ == 0;
  }
  /// Whether that will begin or end a block, which must not gain from work that is put off.
  [[nodiscard]] bool is_at_block() const {
    return phase_ == Phase::lead_in || phase_ == Phase::block;
  }
  [[nodiscard]] bool is_in_block() const { return phase_ == Phase::block; }
  /// Whether no fix is on, and enough of this stretch is left for the fixes to watch.
  [[nodiscard]] bool may_doze() const {
    return phase_ == Phase::stretch && arm_ == 0 && left_ > 4 + (length_ / 16);
  }
  /// `fixes` may be tried, and `idle` are those that have done nothing yet.
  void advance(const Reading& now, wire::FixSet fixes, wire::FixSet idle);
  [[nodiscard]] wire::FixSet arm() const { return arm_; }

  [[nodiscard]] wire::BoostTally tally() const;

 private:
  enum class Phase : std::uint8_t { lead_in, block, stretch };

  void begin(Phase phase, wire::FixSet arm, std::uint64_t iterations);
  void end_round();
  void begin_round(wire::FixSet fixes, wire::FixSet idle);
  void close_accounts();
  std::uint64_t random();

  bool trial_;
  std::uint64_t random_;
  std::uint64_t block_iterations_ = 1;
  wire::FixSet fixes_ = 0;
  wire::FixSet useless_ = 0;  // in this loop
  wire::FixSet kept_ = 0;

  Phase phase_ = Phase::stretch;
  wire::FixSet arm_ = 0;
  std::uint64_t length_ = 0;
  std::uint64_t left_ = 0;
  std::uint64_t stretch_left_ = 0;
  Reading begin_;

  std::array<wire::FixSet, arm_count> order_{};
  std::size_t arms_ = 0;
  std::size_t position_ = 0;
  Round round_;
  Rounds rounds_;

  /// Of closed accounts. They are closed whenever all rounds are new, so that each iteration is
  /// priced by the rounds near it.
  wire::BoostTally tally_;
  ByArm iterations_{};  // since then
  ByArm switching_ns_{};
};

}  // namespace clgap::booster
