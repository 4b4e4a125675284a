#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bench/cycle_config.hpp"
#include "bench/variant.hpp"

namespace clgap {

struct CycleOptions {
  /// Empty: all that make sense for the cycle, or `blocking` for a full run.
  std::vector<Variant> variants;
  Nanos time = std::chrono::seconds(15);
  /// Instead of a time: exactly this many iterations of each variant, profiled and not.
  std::optional<std::uint64_t> iterations;
  /// Instead of a time: the whole job once, profiled.
  bool full = false;
  double target_ratio = 0.05;
};

/// The variants to run, each sweep replaced by the batch lengths that the time allows. `period` is
/// a first measure of one blocking iteration.
std::vector<Variant> plan_variants(const CycleConfig& config, const CycleOptions& options,
                                   Nanos period);

/// The iterations of one timed trial: whole batches, and about the same number for all variants.
std::uint64_t plan_trial(const Variant& variant, const std::vector<Variant>& all, Nanos time,
                         Nanos period);

/// Splits exactly `iterations` into trials of whole batches, but for the last.
std::vector<std::uint64_t> split_iterations(const Variant& variant, std::uint64_t iterations);

/// The most iterations between two pauses, in which records are analysed and progress is shown.
std::uint64_t plan_segment(const CycleConfig& config, const Variant& variant, Nanos period);

}  // namespace clgap
