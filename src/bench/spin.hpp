#pragma once

#include <cstdint>

#include "device/session.hpp"

namespace clgap {

/// The built-in kernel (cl/spin.cl): one work-item that runs for a chosen time.
class Spinner {
 public:
  explicit Spinner(const Session& session);

  /// A kernel that applies `result_of(word, salt)` to the first word of `buffer`.
  [[nodiscard]] cl::Kernel make_kernel(const cl::Buffer& buffer, std::uint32_t trips,
                                       std::uint32_t salt) const;
  static std::uint32_t result_of(std::uint32_t word, std::uint32_t salt);

  struct Setting {
    std::uint32_t trips = 0;
    Nanos duration{};  // below the wanted one if the driver cuts long loops short
  };
  /// Timed on the host's clock, so that it works where device times cannot be trusted.
  Setting calibrate(Nanos wanted);

 private:
  void measure_rate();
  [[nodiscard]] bool is_right(std::uint32_t trips) const;
  [[nodiscard]] Nanos fastest_launch(std::uint32_t trips) const;

  cl::CommandQueue queue_;
  cl::Program program_;
  cl::Buffer word_;
  double trip_ns_ = 0;
  std::uint32_t proven_trips_ = 0;
};

}  // namespace clgap
