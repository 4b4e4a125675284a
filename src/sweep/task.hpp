#pragma once

#include <cstdint>
#include <span>

namespace clgap {

/// The computation at one size.
struct Task {
  std::int64_t size = 0;
  std::int64_t box = 0;
  std::span<const float> input;
  std::span<float> output;
};

}  // namespace clgap
