#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "device/memory_kind.hpp"

namespace clgap {

enum class WaitStyle : std::uint8_t { blocking, batched, pipelined };
constexpr auto enum_names(WaitStyle /*tag*/) { return names("blocking", "batched", "pipelined"); }

struct Variant {
  /// Stands for a sweep over batch lengths, until the cycle is planned.
  static constexpr std::uint64_t any_batch = 0;

  WaitStyle wait = WaitStyle::blocking;
  std::uint64_t batch = 1;  // iterations between two waits
  MemoryKind memory = MemoryKind::pageable;

  /// WAIT[:N][+pinned]
  [[nodiscard]] std::string name() const;
  bool operator==(const Variant&) const = default;
};

/// Reads names separated by commas.
std::vector<Variant> parse_variants(std::string_view list);

}  // namespace clgap
