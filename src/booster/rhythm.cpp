#include "booster/rhythm.hpp"

#include <algorithm>
#include <utility>

namespace clgap::booster {
namespace {

constexpr std::size_t least_repeats = 4;
constexpr std::size_t least_steps = 12;
/// A shorter run of repeats may be an inner loop, or a part of the start-up.
constexpr std::int64_t least_loop_ns = 20'000'000;

std::uint64_t bit_for(std::uint32_t token) { return std::uint64_t{1} << (token % 64); }

}  // namespace

/// The period of the longest run of repeats that ends now, by Knuth, Morris and Pratt's table.
std::optional<std::size_t> Rhythm::find_period() {
  const std::size_t known = std::min(count_, most_steps);
  std::optional<std::size_t> found;
  for (std::size_t length = 2, border = 0; length <= known; ++length) {
    const std::uint32_t token = back(length - 1).token;
    while (border > 0 && token != back(border).token) border = borders_[border - 1];
    if (token == back(border).token) ++border;
    borders_[length - 1] = static_cast<std::uint16_t>(border);
    const std::size_t period = length - border;
    if (length >= std::max(least_repeats * period, least_steps) &&
        (length == most_steps || back(0).at_ns - back(length - 1).at_ns >= least_loop_ns))
      found = period;
  }
  return found;
}

void Rhythm::adopt(std::size_t period) {
  period_ = period;
  period_ns_ = INT64_MAX;
  for (std::size_t i = 1; i < least_repeats; ++i)
    period_ns_ = std::min(period_ns_, back((i - 1) * period).at_ns - back(i * period).at_ns);
  waits_ = 0;
  anchors_ = SIZE_MAX;
  usual_tokens_ = tokens_ = unusual_iterations_ = 0;
  last_usual_ns_ = back(0).at_ns;
  for (std::size_t i = 0; i < period; ++i) {
    usual_tokens_ |= bit_for(back(i).token);
    waits_ += back(i).waits ? 1 : 0;
    std::size_t count = 0;
    for (std::size_t j = 0; j < period && anchors_ > 1; ++j)
      count += back(j).token == back(i).token ? 1U : 0U;
    if (anchors_ == 1 || count >= anchors_) continue;
    anchor_ = back(i).token;
    anchors_ = count;
  }
  anchors_seen_ = since_anchor_ = 0;
}

/// At the end of an iteration. The next loop of a program may have the same anchor.
bool Rhythm::has_changed(std::int64_t now_ns) {
  constexpr std::size_t least_iterations = 16;
  constexpr std::int64_t least_ns = 100'000'000;
  if (std::exchange(tokens_, 0) == usual_tokens_) {
    last_usual_ns_ = now_ns;
    unusual_iterations_ = 0;
    return false;
  }
  return ++unusual_iterations_ >= least_iterations && now_ns - last_usual_ns_ >= least_ns;
}

Rhythm::Beat Rhythm::lose() {
  period_ = count_ = next_search_ = 0;
  return Beat::lost;
}

Rhythm::Beat Rhythm::add(std::uint32_t token, bool waits, std::int64_t now_ns) {
  if (period_ == 0) {
    steps_[count_++ % most_steps] = {now_ns, token, waits};
    if (count_ < next_search_) return Beat::none;
    next_search_ = count_ + 1 + (std::min(count_, most_steps) / 8);
    if (const std::optional<std::size_t> period = find_period()) adopt(*period);
    return Beat::none;
  }
  tokens_ |= bit_for(token);
  if (token != anchor_) {
    constexpr std::size_t least_absence = 256;
    return ++since_anchor_ < least_absence + (8 * period_) ? Beat::none : lose();
  }
  since_anchor_ = 0;
  if (anchors_seen_++ == 0) return Beat::found;
  if ((anchors_seen_ - 1) % anchors_ != 0) return Beat::none;
  return has_changed(now_ns) ? lose() : Beat::iteration;
}

}  // namespace clgap::booster
