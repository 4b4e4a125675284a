#pragma once

#include <CL/opencl.hpp>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include "base/device_info.hpp"

namespace clgap {

struct Device {
  cl::Device handle;
  DeviceInfo info;
};

/// Every platform and device that the loader finds. Devices are numbered across platforms.
class Catalog {
 public:
  /// Throws a DriverError if there is no platform.
  Catalog();

  [[nodiscard]] const std::vector<PlatformInfo>& platforms() const { return platforms_; }
  /// The first GPU of any platform, else the first device.
  [[nodiscard]] std::optional<std::size_t> default_index() const;
  /// `selector` is an index, a type, part of a device's or platform's name, or empty for the
  /// default.
  [[nodiscard]] const Device& choose(std::string_view selector) const;

  /// The very device if its id is known here, else one of the same model and driver, else null.
  [[nodiscard]] const Device* find(const DeviceInfo& wanted) const;

 private:
  std::vector<PlatformInfo> platforms_;
  std::vector<Device> devices_;
};

}  // namespace clgap
