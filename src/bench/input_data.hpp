#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "bench/cycle_config.hpp"

namespace clgap {

/// Where each iteration finds its input for one buffer.
///
/// The input is a window that slides over a slightly longer array. So it differs from one iteration
/// to the next without host work in the loop, and nothing is overwritten while a write is in
/// flight.
class InputWindow {
 public:
  explicit InputWindow(const BufferSpec& buffer);

  [[nodiscard]] std::uint64_t array_bytes() const { return size_ + (stride_ * (positions_ - 1)); }
  [[nodiscard]] std::uint64_t offset(std::uint64_t iteration) const {
    return stride_ * (iteration % positions_);
  }

 private:
  std::uint64_t size_;
  std::uint64_t stride_ = 0;
  std::uint64_t positions_;
};

/// Fills `array` with the buffer's pattern or file. Past the buffer's size, random data goes on and
/// anything else starts again.
void fill_input(const BufferSpec& buffer, std::span<std::byte> array);

/// Repeats the first `period` bytes through the rest of `array`.
void repeat_prefix(std::span<std::byte> array, std::size_t period);

}  // namespace clgap
