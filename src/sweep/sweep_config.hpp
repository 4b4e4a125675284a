#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/config_file.hpp"
#include "device/memory_kind.hpp"

// A sweep as its config describes it. docs/sweep.md defines every key.

namespace clgap {

enum class HostBlur : std::uint8_t { direct, parallel, running };
constexpr auto enum_names(HostBlur /*tag*/) {
  return names("host-direct", "host-parallel", "host-running");
}

enum class Rung : std::uint8_t { beginner, coalesced, in_register, separable };
constexpr auto enum_names(Rung /*tag*/) {
  return names("beginner", "coalesced", "register", "separable");
}

struct Implementation {
  std::string name;
  std::string description;
  /// The user's own is read anew for each size, because its numbers may be formulas.
  std::variant<HostBlur, Rung, ConfigValue> how;
};

struct SweepConfig {
  std::string name;
  std::optional<std::uint64_t> box;     // nothing for the user's own computation
  std::optional<ConfigValue> elements;  // a formula; by default size * size
  std::vector<std::uint64_t> sizes;     // rising
  std::optional<Nanos> limit;           // of one run
  double tolerance = 0;
  MemoryKind memory = MemoryKind::pageable;
  std::vector<Implementation> implementations;

  [[nodiscard]] Variables variables(std::uint64_t size) const;
  /// The floats of the input, and of the output.
  [[nodiscard]] std::uint64_t elements_at(std::uint64_t size) const;
};

SweepConfig read_sweep_config(const ConfigValue& root, std::string default_name);

/// "1000,2000", in any order.
std::vector<std::uint64_t> parse_sizes(std::string_view list);
/// "2s", or "none".
std::optional<Nanos> parse_limit(std::string_view text);
/// Those that `list` names, in their own order, and the one that defines the user's own
/// computation.
std::vector<Implementation> choose_implementations(const SweepConfig& config,
                                                   std::string_view list);

}  // namespace clgap
