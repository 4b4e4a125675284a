#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Quantities for people to read, to three significant digits.
namespace clgap {

/// "850 ns", "8.60 ms", "41.0 s", "52 min 10 s", "4 h 30 min".
std::string format_duration(double nanoseconds);

template <std::integral Integer>
std::string format_duration(Integer nanoseconds) {
  return format_duration(static_cast<double>(nanoseconds));
}

/// "-" for a time that is not known.
std::string format_duration(const std::optional<std::int64_t>& nanoseconds);

std::string format_bytes(std::uint64_t bytes);

/// "400,000".
std::string format_count(std::uint64_t count);

/// "1 command", "2,000 commands".
std::string counted(std::uint64_t count, std::string_view noun);

/// 0.0712 as "7.1%".
std::string format_percent(double ratio);

/// `part` as a percentage of `whole`, or "-" when `whole` is 0.
std::string format_share(std::int64_t part, std::int64_t whole);

}  // namespace clgap
