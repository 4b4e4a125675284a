#include "sweep/host_blur.hpp"

#include <algorithm>
#include <vector>

namespace clgap {
namespace {

const float* row_at(const Task& task, std::int64_t y) {
  return task.input.data() + (std::clamp<std::int64_t>(y, 0, task.size - 1) * task.size);
}

/// Keeps the sum of each column's window, and slides a window along those sums for each row.
void blur_band(const Task& task, std::int64_t top, std::int64_t bottom) {
  const std::int64_t size = task.size;
  const std::int64_t before = task.box / 2;
  const std::int64_t after = task.box - 1 - before;
  const double scale = 1 / static_cast<double>(task.box * task.box);
  // With room for the repeated edges, so that the inner loop has no condition.
  std::vector<double> padded(static_cast<std::size_t>(size + task.box));
  double* const sums = padded.data() + before;

  for (std::int64_t y = top - before - 1; y < top + after; ++y) {
    const float* row = row_at(task, y);
    for (std::int64_t x = 0; x < size; ++x) sums[x] += row[x];
  }
  for (std::int64_t y = top; y < bottom; ++y) {
    const float* entering = row_at(task, y + after);
    const float* leaving = row_at(task, y - before - 1);
    for (std::int64_t x = 0; x < size; ++x)
      sums[x] += static_cast<double>(entering[x]) - leaving[x];
    std::fill(sums - before, sums, sums[0]);
    std::fill(sums + size, sums + size + after + 1, sums[size - 1]);

    double sum = 0;
    for (std::int64_t x = -before; x <= after; ++x) sum += sums[x];
    float* const output = task.output.data() + (y * size);
    for (std::int64_t x = 0; x < size; ++x) {
      output[x] = static_cast<float>(sum * scale);
      sum += sums[x + after + 1] - sums[x - before];
    }
  }
}

}  // namespace

void blur_directly(const Task& task, bool on_all_cores) {
  const std::int64_t size = task.size;
  const std::int64_t box = task.box;
#pragma omp parallel for if (on_all_cores)
  for (std::int64_t y = 0; y < size; ++y) {
    for (std::int64_t x = 0; x < size; ++x) {
      float sum = 0;
      for (std::int64_t i = 0; i < box; ++i) {
        const float* row = row_at(task, y - (box / 2) + i);
        for (std::int64_t j = 0; j < box; ++j)
          sum += row[std::clamp<std::int64_t>(x - (box / 2) + j, 0, size - 1)];
      }
      task.output[static_cast<std::size_t>((y * size) + x)] = sum / static_cast<float>(box * box);
    }
  }
}

void blur_by_running_sums(const Task& task) {
  const std::int64_t bands = std::min(host_threads(), task.size);
#pragma omp parallel for
  for (std::int64_t band = 0; band < bands; ++band)
    blur_band(task, task.size * band / bands, task.size * (band + 1) / bands);
}

std::int64_t host_threads() {
  static const std::int64_t threads = [] {
    std::int64_t count = 0;
#pragma omp parallel reduction(+ : count)
    ++count;
    return count;
  }();
  return threads;
}

}  // namespace clgap
