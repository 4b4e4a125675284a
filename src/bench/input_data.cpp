#include "bench/input_data.hpp"

#include <algorithm>
#include <cstring>
#include <random>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

/// Keeps the alignment that copy engines like.
constexpr std::uint64_t aligned_stride = 256;
/// Few enough that a small input stays in the cache, as a user's one array would.
constexpr std::uint64_t positions = 31;

template <class Generator>
void fill_words(std::span<std::byte> array, Generator next) {
  for (std::size_t at = 0; at < array.size(); at += 4) {
    const auto word = next();
    static_assert(sizeof word == 4);
    std::memcpy(&array[at], &word, std::min<std::size_t>(4, array.size() - at));
  }
}

}  // namespace

InputWindow::InputWindow(const BufferSpec& buffer)
    : size_(buffer.size), positions_(buffer.vary ? positions : 1) {
  // Data that repeats would come back to itself if it moved by a multiple of its length.
  const auto* pattern = std::get_if<Pattern>(&buffer.content);
  const bool repeats = pattern == nullptr || *pattern != Pattern::random;
  stride_ = repeats && size_ <= aligned_stride ? 4 : aligned_stride;
  if (const auto* value = std::get_if<Scalar>(&buffer.content)) {
    stride_ = std::max(stride_, value->bytes.size());
  }
}

void repeat_prefix(std::span<std::byte> array, std::size_t period) {
  for (std::size_t filled = period; filled < array.size(); filled *= 2) {
    std::memcpy(&array[filled], array.data(), std::min(filled, array.size() - filled));
  }
}

void fill_input(const BufferSpec& buffer, std::span<std::byte> array) {
  const std::span<std::byte> own = array.first(buffer.size);
  if (const auto* file = std::get_if<std::filesystem::path>(&buffer.content)) {
    const std::span<char> text(reinterpret_cast<char*>(own.data()), own.size());
    if (read_up_to(open_for_reading(*file), text, *file) < own.size()) {
      throw InputError(buffer.where + ": " + in_quotes(file->string()) + " became too short.");
    }
    repeat_prefix(array, own.size());
  } else if (const auto* value = std::get_if<Scalar>(&buffer.content)) {
    std::memcpy(array.data(), value->bytes.data(), std::min(array.size(), value->bytes.size()));
    repeat_prefix(array, value->bytes.size());
  } else if (std::get<Pattern>(buffer.content) == Pattern::random) {
    std::seed_seq seed(buffer.name.begin(), buffer.name.end());
    std::mt19937 random(seed);
    fill_words(array, [&] { return static_cast<float>(random() >> 8U) * 0x1p-24F; });
  } else if (std::get<Pattern>(buffer.content) == Pattern::ramp) {
    fill_words(own, [index = std::uint32_t{0}]() mutable { return index++; });
    repeat_prefix(array, own.size());
  } else {
    std::ranges::fill(array, std::byte{});
  }
}

}  // namespace clgap
