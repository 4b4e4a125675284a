#include "sweep/test_image.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sweep/host_blur.hpp"

namespace clgap {
namespace {

/// From 0 to 1, and the same for a position whichever thread asks.
float noise(std::uint64_t position) {
  position = (position + 1) * 0x9E3779B97F4A7C15U;
  position = (position ^ (position >> 32U)) * 0xD6E8FEB86659FD93U;
  return static_cast<float>(position >> 40U) * 0x1p-24F;
}

/// Adds the sums of one row's windows to `totals`. They are differences of prefix sums, which no
/// measured implementation uses.
void add_windows(const Task& task, std::int64_t y, double sign, std::vector<double>& prefix,
                 std::vector<double>& totals) {
  const std::int64_t size = task.size;
  const float* row = task.input.data() + (std::clamp<std::int64_t>(y, 0, size - 1) * size);
  for (std::size_t i = 0; i + 1 < prefix.size(); ++i)
    prefix[i + 1] =
        prefix[i] +
        row[std::clamp<std::int64_t>(static_cast<std::int64_t>(i) - (task.box / 2), 0, size - 1)];
  const auto box = static_cast<std::size_t>(task.box);
  for (std::size_t x = 0; x < totals.size(); ++x) totals[x] += sign * (prefix[x + box] - prefix[x]);
}

}  // namespace

void fill_test_image(std::span<float> image, std::int64_t width, std::int64_t box) {
  const auto count = static_cast<std::int64_t>(image.size());
  const std::int64_t side = std::min(box, width / 2);
  const std::int64_t tile_width = side + 3;
  const std::int64_t tile_height = side + 8;
#pragma omp parallel for
  for (std::int64_t y = 0; y < (count + width - 1) / width; ++y) {
    for (std::int64_t x = 0; x < std::min(width, count - (y * width)); ++x) {
      const auto at = static_cast<std::size_t>((y * width) + x);
      const bool light = (x / tile_width + y / tile_height) % 2 == 1;
      image[at] = (light ? 0.75F : 0) + (0.25F * noise(at));
    }
  }
}

void blur_reference(const Task& task) {
  const std::int64_t bands = std::min(host_threads(), task.size);
  const auto size = static_cast<std::size_t>(task.size);
#pragma omp parallel for
  for (std::int64_t band = 0; band < bands; ++band) {
    std::vector<double> prefix(size + static_cast<std::size_t>(task.box));
    std::vector<double> totals(size);
    const std::int64_t top = task.size * band / bands;
    for (std::int64_t i = 0; i + 1 < task.box; ++i)
      add_windows(task, top - (task.box / 2) + i, 1, prefix, totals);
    for (std::int64_t y = top; y < task.size * (band + 1) / bands; ++y) {
      add_windows(task, y - (task.box / 2) + task.box - 1, 1, prefix, totals);
      std::ranges::transform(totals, task.output.begin() + (y * task.size), [&](double total) {
        return static_cast<float>(total / static_cast<double>(task.box * task.box));
      });
      add_windows(task, y - (task.box / 2), -1, prefix, totals);
    }
  }
}

Deviation deviation_of(std::span<const float> values, std::span<const float> expected,
                       double unit) {
  Deviation worst;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double difference = std::abs(static_cast<double>(values[i]) - expected[i]);
    if (difference <= worst.largest * unit || values[i] == expected[i]) continue;
    if (!std::isfinite(difference)) return {std::numeric_limits<double>::infinity(), i};
    const double error = difference / std::max<double>(std::abs(expected[i]), unit);
    if (error > worst.largest) worst = {error, i};
  }
  return worst;
}

}  // namespace clgap
