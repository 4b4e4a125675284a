#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bench/cycle_config.hpp"
#include "device/session.hpp"
#include "sweep/sweep_config.hpp"

namespace clgap {

/// One of the built-in blurs (cl/blur), fitted to a device.
class BlurRung {
 public:
  /// Builds it, and finds the largest work-group that the device runs it in.
  BlurRung(const Session& session, Rung rung);

  /// Whether the device has the arithmetic that the rung needs.
  static bool suits(const Session& session, Rung rung);

  /// Adds its kernels to a cycle whose first buffers are the input and the output.
  void add_steps(std::uint64_t size, std::uint64_t box, CycleConfig& cycle) const;
  [[nodiscard]] Nanos build_time() const { return build_time_; }

 private:
  [[nodiscard]] std::vector<std::uint64_t> group() const;

  Rung rung_;
  std::uint64_t side_;
  Nanos build_time_{};
};

}  // namespace clgap
