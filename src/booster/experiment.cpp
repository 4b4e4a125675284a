#include "booster/experiment.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <utility>

namespace clgap::booster {
namespace {

using wire::FixSet;

constexpr std::int64_t least_block_ns = 4'000'000;
constexpr std::uint64_t longest_stretch = 32;
/// These take effect only in the course of an iteration.
constexpr FixSet slow_to_switch = bit_of(wire::FixId::pin) | bit_of(wire::FixId::defer_waits);
/// A stretch is counted in pieces of so many blocks, so that the tally is never old.
constexpr std::uint64_t blocks_in_a_piece = 8;

void add(wire::Saving& to, const wire::Saving& more, double cost_ns = 0) {
  to.wall += more.wall;
  to.cpu += more.cpu;
  to.wall.ns -= cost_ns;
  to.cpu.ns -= cost_ns;
}

/// Shapley's value: what a fix adds to an arm, on average over the orders of adding its fixes.
void add_share(ByArm& weights, FixSet fix, FixSet arm, double iterations) {
  constexpr std::array<double, wire::fix_count + 1> factorial{1, 1, 2, 6, 24};
  const auto size = static_cast<std::size_t>(std::popcount(arm));
  for (FixSet earlier = 0; earlier < arm_count; ++earlier) {
    if ((earlier & (~arm | fix)) != 0) continue;
    const auto count = static_cast<std::size_t>(std::popcount(earlier));
    const double weight =
        iterations * factorial[count] * factorial[size - count - 1] / factorial[size];
    weights[earlier] += weight;
    weights[earlier | fix] -= weight;
  }
}

}  // namespace

Experiment::Experiment(FixSet asked, bool trial, std::uint64_t seed)
    : trial_(trial), random_(seed), tally_{.asked = asked, .trial = trial ? 1U : 0U} {}

std::uint64_t Experiment::random() {
  random_ = (random_ * 6364136223846793005U) + 1442695040888963407U;
  return random_ >> 33U;
}

wire::BoostTally Experiment::tally() const {
  wire::BoostTally sums = tally_;
  if (rounds_.count() < Rounds::least) return sums;
  ByArm iterations = iterations_;
  if (phase_ == Phase::stretch) iterations[arm_] += static_cast<double>(length_ - left_);
  const double all = std::reduce(iterations.begin(), iterations.end());
  const double usual_ns = rounds_.wall_ns(0);
  sums.kept = kept_;
  sums.measured_iterations += static_cast<std::uint64_t>(all);
  sums.before_ns += all * usual_ns;
  sums.after_ns += all * rounds_.wall_ns(kept_);

  ByArm weights{};
  std::ranges::transform(iterations, weights.begin(), std::negate{});
  weights[0] += all;
  add(sums.saved, rounds_.sum(weights), std::reduce(switching_ns_.begin(), switching_ns_.end()));

  for (std::size_t i = 0; i < wire::fix_count; ++i) {
    const FixSet fix = 1U << i;
    if ((fixes_ & fix) == 0) continue;
    wire::FixTally& it = sums.fixes[i];
    ByArm shares{};
    for (FixSet arm = fix; arm < arm_count; arm = (arm + 1) | fix) {
      add_share(shares, fix, arm, iterations[arm]);
      it.on_ns += iterations[arm] * usual_ns;
    }
    add(it.saved, rounds_.sum(shares), switching_ns_[fix]);
    add(it.worth, rounds_.sum(Rounds::contrast(0, fix, all)));
    it.tried_ns += all * usual_ns;
  }
  return sums;
}

void Experiment::close_accounts() {
  if (rounds_.count() < Rounds::least) return;
  tally_ = tally();
  iterations_ = switching_ns_ = {};
  length_ = left_;
}

void Experiment::begin(Phase phase, FixSet arm, std::uint64_t iterations) {
  phase_ = phase;
  arm_ = arm;
  length_ = left_ = iterations;
}

void Experiment::begin_loop(std::int64_t period_ns) {
  block_iterations_ =
      1 + static_cast<std::uint64_t>(least_block_ns / std::max<std::int64_t>(period_ns, 1000));
  begin(Phase::stretch, 0, 1);
}

void Experiment::end_loop() {
  close_accounts();
  rounds_.clear();
  iterations_ = switching_ns_ = {};
  fixes_ = useless_ = kept_ = 0;
  stretch_left_ = 0;
  begin(Phase::stretch, 0, 0);
}

void Experiment::begin_round(FixSet fixes, FixSet idle) {
  // In two rounds a fix has had its chance. To leave it out halves the arms.
  if (rounds_.count() == 2) useless_ |= fixes_ & idle;
  fixes &= ~useless_;
  if (fixes != fixes_) {
    close_accounts();
    // The rounds so far have every arm of a smaller set.
    if ((fixes & ~fixes_) != 0) rounds_.clear();
    for (FixSet arm = 0; arm < arm_count; ++arm) {
      if ((arm & ~fixes) != 0) iterations_[arm & fixes] += std::exchange(iterations_[arm], 0);
    }
    fixes_ = fixes;
    kept_ &= fixes;
  }
  if (fixes == 0) return begin(Phase::stretch, 0, blocks_in_a_piece * block_iterations_);
  arms_ = position_ = 0;
  for (FixSet arm = 0; arm < arm_count; ++arm) {
    if ((arm & ~fixes) != 0) continue;
    order_[arms_] = arm;
    std::swap(order_[arms_], order_[random() % (arms_ + 1)]);
    ++arms_;
  }
  // Arms that need no lead-in after each other stay together. To pin takes milliseconds, so it is
  // switched least often.
  const auto group_of = [first = order_[0]](FixSet arm) {
    return std::pair((arm ^ first) & bit_of(wire::FixId::pin), (arm ^ first) & slow_to_switch);
  };
  const std::span order = std::span(order_).first(arms_);
  for (auto it = order.begin(); it != order.end(); ++it)
    std::rotate(std::ranges::upper_bound(order.begin(), it, group_of(*it), {}, group_of), it,
                it + 1);
  begin(Phase::lead_in, order_[0], 1);
}

void Experiment::end_round() {
  rounds_.add(round_);
  const std::size_t count = rounds_.count();
  if (count < Rounds::least) return;
  kept_ = rounds_.best(fixes_);
  if (count % Rounds::most == 0) close_accounts();
  // Until a round can be left out as an outlier, no winner may just be bad luck.
  const std::size_t least = kept_ == 0 ? 2 * Rounds::least : Rounds::least;
  if (trial_ || count < least) return;
  // Each round gives up a part of a sure gain.
  const std::uint64_t growth = rounds_.is_sure_winner(kept_, fixes_) ? 12 : 3;
  stretch_left_ =
      std::min(growth * (count + 1 - least), longest_stretch) * arms_ * (block_iterations_ + 1);
}

void Experiment::advance(const Reading& now, FixSet fixes, FixSet idle) {
  const Reading before = std::exchange(begin_, now);
  const auto switching_ns = static_cast<double>(now.switching_ns - before.switching_ns);
  const auto length = static_cast<double>(length_);
  switching_ns_[fixes_ & bit_of(wire::FixId::pin)] += phase_ == Phase::block ? 0 : switching_ns;
  // What a lead-in saves is not known.
  iterations_[phase_ == Phase::lead_in ? 0 : arm_] += length;
  length_ = 0;
  if (phase_ == Phase::lead_in) return begin(Phase::block, arm_, block_iterations_);
  if (phase_ == Phase::block) {
    round_.wall_ns[arm_] = static_cast<double>(now.wall_ns - before.wall_ns) / length;
    round_.cpu_ns[arm_] = static_cast<double>(now.cpu_ns - before.cpu_ns) / length;
    const bool is_whole = (fixes_ & ~fixes & ~idle) == 0;
    if (is_whole && ++position_ < arms_) {
      const FixSet next = order_[position_];
      const bool leads_in = block_iterations_ > 1 || ((next ^ arm_) & slow_to_switch) != 0;
      return begin(leads_in ? Phase::lead_in : Phase::block, next, 1);
    }
    if (is_whole) end_round();
  }
  if (stretch_left_ == 0 || (kept_ & ~fixes) != 0) {
    stretch_left_ = 0;
    return begin_round(fixes, idle);
  }
  begin(Phase::stretch, kept_, std::min(stretch_left_, blocks_in_a_piece * block_iterations_));
  stretch_left_ -= length_;
}

}  // namespace clgap::booster
