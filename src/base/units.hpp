#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "base/enums.hpp"
#include "base/time.hpp"

// Quantities as people type them. Each parser throws an InputError that repeats the text and gives
// an example; the caller adds where the text stood.
namespace clgap {

/// "8.6ms", "200 µs", "1h 30min". A bare number is in `bare_unit`; with none, only 0 may be bare.
Nanos parse_duration(std::string_view text, Nanos bare_unit = Nanos::zero());

/// A duration above zero, in which a bare number counts seconds.
Nanos parse_seconds(std::string_view text);

/// "4096", "2 MiB", "2mb". kB, MB and GB are powers of 1000; KiB and K, and so on, of 1024.
std::uint64_t parse_bytes(std::string_view text);

/// "400000", "4e5", "400,000", "400k".
std::uint64_t parse_count(std::string_view text);

inline constexpr std::uint64_t most_iterations = 1'000'000'000'000;

/// A count from 1 to `most_iterations`.
std::uint64_t parse_iterations(std::string_view text);

/// "5%" or "5", returned as 0.05. A bare number below 1 is refused: it could mean either.
double parse_percent(std::string_view text);

/// The position of a word among `choices`, whatever its case.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> choices);

template <NamedEnum Enum>
Enum parse_word(std::string_view text) {
  return static_cast<Enum>(parse_choice(text, enum_names(Enum{})));
}

}  // namespace clgap
