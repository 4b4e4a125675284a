#include "device/catalog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/device_info.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

constexpr std::string_view driver_advice =
    "Install your GPU's OpenCL driver, or PoCL to run on the CPU (apt-get install "
    "pocl-opencl-icd). If one is installed, check /etc/OpenCL/vendors and OCL_ICD_VENDORS.";

std::string tidy(const std::string& text) { return std::string(trimmed(text)); }

DeviceInfo describe(const cl::Device& device, const std::string& platform) {
  const auto query = [&](cl_device_info name, auto& value) {
    return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS;
  };
  DeviceIdentity identity;
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>();
  identity.has_uuid = extensions.find("cl_khr_device_uuid") != std::string::npos &&
                      query(CL_DEVICE_UUID_KHR, identity.uuid);
  identity.has_pci = extensions.find("cl_khr_pci_bus_info") != std::string::npos &&
                     query(CL_DEVICE_PCI_BUS_INFO_KHR, identity.pci);
  return {.name = tidy(device.getInfo<CL_DEVICE_NAME>()),
          .platform = platform,
          .driver = tidy(device.getInfo<CL_DRIVER_VERSION>()),
          .type = device_type_name(device.getInfo<CL_DEVICE_TYPE>()),
          .id = device_id_text(identity),
          .version = tidy(device.getInfo<CL_DEVICE_VERSION>()),
          .memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
          .max_buffer_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
          .compute_units = device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
          .timer_resolution_ns =
              static_cast<std::int64_t>(device.getInfo<CL_DEVICE_PROFILING_TIMER_RESOLUTION>())};
}

std::vector<cl::Device> devices_of(const cl::Platform& platform) {
  std::vector<cl::Device> devices;
  try {
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
  } catch (const cl::Error&) {
    // One broken platform must not hide the others. It is listed without devices.
    devices.clear();
  }
  return devices;
}

}  // namespace

Catalog::Catalog() {
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) {
    throw DriverError(fmt::format("no OpenCL driver was found. {}", driver_advice));
  }
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  for (const cl::Platform& platform : platforms) {
    PlatformInfo info{tidy(platform.getInfo<CL_PLATFORM_NAME>()),
                      tidy(platform.getInfo<CL_PLATFORM_VERSION>())};
    for (const cl::Device& device : devices_of(platform)) {
      info.devices.push_back(describe(device, info.name));
      devices_.push_back({device, info.devices.back()});
    }
    platforms_.push_back(std::move(info));
  }
}

std::optional<std::size_t> Catalog::default_index() const {
  if (devices_.empty()) return std::nullopt;
  const auto gpu = std::ranges::find_if(
      devices_, [](const Device& device) { return device.info.type == "gpu"; });
  return gpu == devices_.end() ? 0 : static_cast<std::size_t>(gpu - devices_.begin());
}

const Device* Catalog::find(const DeviceInfo& wanted) const {
  const Device* found = nullptr;
  for (const Device& device : devices_) {
    if (device.info.name != wanted.name || device.info.driver != wanted.driver) continue;
    if (found == nullptr || device.info.id == wanted.id) found = &device;
  }
  return found;
}

const Device& Catalog::choose(std::string_view selector) const {
  const std::optional<std::size_t> usual = default_index();
  if (!usual) throw DriverError(fmt::format("no OpenCL platform has a device. {}", driver_advice));
  const std::string wanted = lower_case(trimmed(selector));
  if (wanted.empty()) return devices_[*usual];

  std::size_t index = 0;
  const auto [end, error] = std::from_chars(wanted.data(), wanted.data() + wanted.size(), index);
  const bool is_number = error == std::errc{} && end == wanted.data() + wanted.size();
  if (is_number && index < devices_.size()) return devices_[index];

  // A longer number is a model, such as 4090; a short one is an index that does not exist.
  const bool is_name = (!is_number || wanted.size() >= 3) && wanted != "gpu" && wanted != "cpu" &&
                       wanted != "accelerator";
  for (const auto field : {&DeviceInfo::type, &DeviceInfo::name, &DeviceInfo::platform}) {
    for (const Device& device : devices_) {
      const std::string text = lower_case(device.info.*field);
      if (field == &DeviceInfo::type ? text == wanted
                                     : is_name && text.find(wanted) != std::string::npos) {
        return device;
      }
    }
  }
  std::string choices;
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    choices +=
        fmt::format("\n  {}  {}  {}", i, devices_[i].info.type, printable(devices_[i].info.name));
  }
  throw DriverError(fmt::format(
      "no device matches {}. Give --device an index, a type or part of a name from this list:{}",
      in_quotes(selector), choices));
}

}  // namespace clgap
