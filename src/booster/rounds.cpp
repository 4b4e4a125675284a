#include "booster/rounds.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>

namespace clgap::booster {
namespace {

/// Student's t for 95%, to within 2%.
double t_of(double freedom) {
  return 1.96 + ((2.37 + ((2.82 + ((2.56 + (3 / freedom)) / freedom)) / freedom)) / freedom);
}

/// Whether it is above zero by that share of its margin.
bool is_clear(const wire::Figure& it, double share) {
  return it.ns > 0 && it.ns * it.ns > share * share * it.squared_margin;
}

}  // namespace

ByArm Rounds::contrast(wire::FixSet without, wire::FixSet with, double iterations) {
  ByArm weights{};
  weights[without] += iterations;
  weights[with] -= iterations;
  return weights;
}

/// Without the highest and lowest fifth, in which a checkpoint or another process may fall, and
/// with Yuen's error.
wire::Figure Rounds::trimmed_mean(const ByArm& weights, ByArm Round::* times) const {
  std::array<double, most> room{};
  const std::span values = std::span(room).first(std::min(count_, most));
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] =
        std::inner_product(weights.begin(), weights.end(), (rounds_[i].*times).begin(), 0.0);
  std::ranges::sort(values);
  const std::size_t cut = values.size() / 5;
  const std::span middle = values.subspan(cut, values.size() - (2 * cut));
  const auto mean_of = [](std::span<const double> all) {
    return std::reduce(all.begin(), all.end()) / static_cast<double>(all.size());
  };
  for (double& it : values) it = std::clamp(it, middle.front(), middle.back());
  const double centre = mean_of(values);
  double squares = 0;
  for (const double it : values) squares += (it - centre) * (it - centre);
  const auto kept = static_cast<double>(middle.size());
  const double t = t_of(kept - 1);
  return {mean_of(middle), t * t * squares / (kept * (kept - 1))};
}

wire::Saving Rounds::sum(const ByArm& weights) const {
  return {trimmed_mean(weights, &Round::wall_ns), trimmed_mean(weights, &Round::cpu_ns)};
}

double Rounds::wall_ns(wire::FixSet arm) const {
  ByArm weights{};
  weights[arm] = 1;
  return trimmed_mean(weights, &Round::wall_ns).ns;
}

bool Rounds::is_sure_winner(wire::FixSet arm, wire::FixSet fixes) const {
  const auto surely_over = [](wire::Figure it, double least_ns) {
    it.ns -= least_ns;
    return is_clear(it, 1);
  };
  const double usual_ns = wall_ns(0);
  const wire::Saving gain = sum(contrast(0, arm));
  const double much_ns = std::max(0.02 * usual_ns, gain.wall.ns / 2);
  for (wire::FixSet fix = 1; fix < arm_count; fix <<= 1U) {
    if ((fix & fixes & ~arm) != 0 && !surely_over(sum(contrast(arm | fix, arm)).wall, -much_ns))
      return false;
  }
  return surely_over(gain.wall, 0.05 * usual_ns) || surely_over(gain.cpu, 0.05 * usual_ns);
}

wire::FixSet Rounds::best(wire::FixSet fixes) const {
  constexpr wire::FixSet sleep = bit_of(wire::FixId::sleep_waits);
  const double usual_ns = wall_ns(0);
  wire::FixSet chosen = 0;
  double best_ns = 0;
  for (wire::FixSet arm = 1; arm < arm_count; ++arm) {
    if ((arm & (~fixes | sleep)) != 0) continue;
    const wire::Figure gain = sum(contrast(0, arm)).wall;
    // Each fix must earn its place. A wrong choice lasts only until the next round, so half of the
    // margin is enough.
    const double net_ns = gain.ns - (0.01 * usual_ns * std::popcount(arm));
    if (net_ns <= best_ns || !is_clear(gain, 0.5)) continue;
    chosen = arm;
    best_ns = net_ns;
  }
  if ((fixes & sleep) == 0) return chosen;
  const wire::Saving rest = sum(contrast(chosen, chosen | sleep));
  const wire::Figure loss{-rest.wall.ns, rest.wall.squared_margin};
  const bool costs = loss.ns > 0.02 * usual_ns || (loss.ns > 0.003 * usual_ns && is_clear(loss, 1));
  return !costs && rest.cpu.ns > 0.05 * usual_ns ? chosen | sleep : chosen;
}

}  // namespace clgap::booster
