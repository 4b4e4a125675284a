#include "analysis/step_tally.hpp"

#include <algorithm>

namespace clgap {

std::int64_t StepTally::UsualPause::add(std::int64_t pause_ns) {
  // Below this, a long pause is the scheduler's and not the program's.
  constexpr std::int64_t slack_ns = 200'000;
  constexpr int new_level = 3;
  const bool rare = median_ns_ >= 0 && (pause_ns - slack_ns) / 4 > median_ns_;
  rare_in_a_row_ = rare ? rare_in_a_row_ + 1 : 0;
  if (rare && rare_in_a_row_ < new_level) return pause_ns - median_ns_;
  if (rare || median_ns_ < 0) median_ns_ = pause_ns;
  const std::int64_t stride_ns = 1 + (median_ns_ / 8);
  median_ns_ += std::clamp(pause_ns - median_ns_, -stride_ns, stride_ns);
  return 0;
}

void StepTally::add_chores(const Interlude& interlude) {
  for (const Chore chore : all_of<Chore>()) {
    const ChoreUse& use = interlude.chores[chore];
    chores_[chore].count += use.count;
    chores_[chore].calls_ns += use.calls_ns;
    constexpr std::size_t most_places = 8;
    std::vector<PlaceId>& places = chore_places_[chore];
    if (use.count > 0 && places.size() < most_places && std::ranges::count(places, use.place) == 0)
      places.push_back(use.place);
  }
  chores_[Chore::kernel].host_ns += interlude.python_making_ns;
}

bool StepTally::add(const ThreadStep& step, bool alone) {
  const Mark& mark = step.mark;
  if (mark.before.has_chores) add_chores(mark.before);

  if (index_of(mark.place) >= positions_.size()) positions_.resize(index_of(mark.place) + 1);
  std::uint16_t& position = positions_[index_of(mark.place)];
  // The first repeats of a command count as places of their own, but a loop of one step has one.
  if (position == 0 && alone && mark.place != PlaceId::none && rows_.size() == 1 &&
      rows_[0].token == mark.token) {
    rows_[0].place = mark.place;
    position = 1;
  }
  if (position == 0) {
    if (rows_.size() == most_rows || mark.place == PlaceId::none) return false;
    rows_.push_back({.place = mark.place, .token = mark.token});
    position = static_cast<std::uint16_t>(rows_.size());
  }
  Row& row = rows_[position - 1];
  row.previous = step.previous;
  if (step.wait != PlaceId::none) row.wait = step.wait;
  row.launches += mark.launches;
  row.device_ns += mark.launches * static_cast<double>(mark.device_ns);

  StepStats& sums = row.sums;
  const auto count = [](std::uint64_t& total, bool holds) { total += holds ? 1 : 0; };
  ++sums.count;
  sums.bytes += mark.command.bytes;
  count(sums.blocking, mark.command.blocking);
  count(sums.waits, step.waited);
  count(sums.earlier_waits, step.waited_for_earlier && !step.waited);
  count(sums.flushes, step.flushed);
  count(sums.mapped, mark.command.mapped);
  count(sums.events, mark.command.own_event);
  count(sums.profiled, mark.command.own_profiling);
  sums.overhead_ns += step.overhead_ns;
  sums.host_ns += step.host_ns;
  sums.call_ns += mark.call_ns;
  sums.kernels_in_call_ns += step.kernels_in_call_ns;
  const std::int64_t rare_ns = row.pause.add(mark.before.length_ns);
  const std::int64_t rare_wait_ns = step.waited ? row.wait_pause.add(step.wait_pause_ns) : 0;
  sums.pause_ns += mark.before.length_ns - rare_ns;
  sums.wait_pause_ns += step.wait_pause_ns - rare_wait_ns;
  sums.rare_pause_ns += rare_ns + rare_wait_ns;
  return rare_ns + rare_wait_ns > 0;
}

std::optional<std::size_t> StepTally::position(PlaceId place) const {
  if (index_of(place) >= positions_.size() || positions_[index_of(place)] == 0) return std::nullopt;
  return positions_[index_of(place)] - 1;
}

std::vector<StepStats> StepTally::steps(const Legend& legend) const {
  std::vector<StepStats> all;
  for (const Row& row : rows_) {
    StepStats& step = all.emplace_back(row.sums);
    step.name = legend.commands->name(row_of(row.token));
    step.type = type_of(row.token);
    step.device = device_of(row.token);
    step.site = legend.sites->site(row.place);
    step.wait_site = legend.sites->site(row.wait);
    if (row.previous != PlaceId::none)
      step.after = legend.commands->name(legend.sites->row_at(row.previous));
    step.after_site = legend.sites->site(row.previous);
    if (row.launches > 0)
      step.device_ns = round_ns(row.device_ns / row.launches * static_cast<double>(step.count));
  }
  return all;
}

std::vector<ChoreStats> StepTally::chores(const Legend& legend) const {
  std::vector<ChoreStats> all;
  for (const Chore chore : all_of<Chore>()) {
    if (chores_[chore].count == 0) continue;
    all.push_back(chores_[chore]);
    all.back().what = chore;
    all.back().site = legend.sites->site_among(chore_places_[chore]);
  }
  return all;
}

}  // namespace clgap
