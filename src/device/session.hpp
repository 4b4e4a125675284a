#pragma once

#include <CL/opencl.hpp>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.hpp"
#include "device/catalog.hpp"

namespace clgap {

/// "clFinish failed with CL_OUT_OF_RESOURCES (-5)"
std::string describe(const cl::Error& error);

/// A context on one device, and what is made in it.
class Session {
 public:
  explicit Session(Device device);

  [[nodiscard]] const cl::Device& device() const { return device_.handle; }
  [[nodiscard]] const DeviceInfo& info() const { return device_.info; }
  [[nodiscard]] const cl::Context& context() const { return context_; }
  [[nodiscard]] Nanos context_time() const { return context_time_; }

  [[nodiscard]] cl::CommandQueue make_queue() const;
  /// A plain queue, if the driver refuses to profile.
  [[nodiscard]] cl::CommandQueue make_profiling_queue() const;
  [[nodiscard]] cl::Buffer make_buffer(std::uint64_t bytes) const;

  /// Throws an InputError with the build log, in which `label` names the source.
  [[nodiscard]] cl::Program build(const std::string& source, const std::string& options,
                                  std::string_view label) const;

 private:
  Device device_;
  cl::Context context_;
  Nanos context_time_{};
};

}  // namespace clgap
