#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "sweep/task.hpp"

// What a sweep's implementations get, and what they are held against.

namespace clgap {

/// Values from 0 to 1, in rows of `width`: noise on tiles somewhat larger than the box. Noise alone
/// would blur to a flat grey, in which a window that is off by one pixel would pass.
void fill_test_image(std::span<float> image, std::int64_t width, std::int64_t box);

/// The box blur in double precision, rounded at the end.
void blur_reference(const Task& task);

struct Deviation {
  double largest = 0;  // infinite if a value is not a number
  std::size_t at = 0;
};

/// The largest difference: relative to the expected value, or to `unit` if that is larger.
Deviation deviation_of(std::span<const float> values, std::span<const float> expected, double unit);

}  // namespace clgap
