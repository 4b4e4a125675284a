#pragma once

#include <array>
#include <cstddef>

#include "wire/boost.hpp"

namespace clgap::booster {

/// An arm of the experiment is a set of fixes. Arm 0 is the job as it is.
inline constexpr std::size_t arm_count = 1U << wire::fix_count;
using ByArm = std::array<double, arm_count>;

/// What an iteration took under each arm, in blocks that ran one after the other.
struct Round {
  ByArm wall_ns{};
  ByArm cpu_ns{};
};

/// The latest rounds, and what follows from them.
class Rounds {
 public:
  static constexpr std::size_t least = 3;
  static constexpr std::size_t most = 16;

  void add(const Round& round) { rounds_[count_++ % most] = round; }
  void clear() { count_ = 0; }
  [[nodiscard]] std::size_t count() const { return count_; }

  /// The arms' times, each times its weight, summed round by round so that a change in the
  /// machine's speed cancels. It needs `least` rounds.
  [[nodiscard]] wire::Saving sum(const ByArm& weights) const;
  [[nodiscard]] double wall_ns(wire::FixSet arm) const;
  /// The arm to keep, among the subsets of `fixes`.
  [[nodiscard]] wire::FixSet best(wire::FixSet fixes) const;

  /// Whether the arm surely saves a twentieth of the time or of a core, and no other of `fixes`
  /// could add much to that.
  [[nodiscard]] bool is_sure_winner(wire::FixSet arm, wire::FixSet fixes) const;

  /// The weights for what `with` saves against `without`, in so many iterations.
  static ByArm contrast(wire::FixSet without, wire::FixSet with, double iterations = 1);

 private:
  [[nodiscard]] wire::Figure trimmed_mean(const ByArm& weights, ByArm Round::* times) const;

  std::array<Round, most> rounds_{};
  std::size_t count_ = 0;
};

}  // namespace clgap::booster
