#include "base/device_info.hpp"

#include <fmt/core.h>

namespace clgap {

std::string device_id_text(const DeviceIdentity& identity) {
  std::string text;
  if (identity.has_uuid) {
    for (std::size_t i = 0; i < identity.uuid.size(); ++i) {
      const bool new_group = i >= 4 && i <= 10 && i % 2 == 0;
      text += fmt::format("{}{:02x}", new_group ? "-" : "", identity.uuid.at(i));
    }
  } else if (identity.has_pci) {
    const auto [domain, bus, device, function] = identity.pci;
    text = fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
  }
  return text;
}

std::string device_type_name(std::uint64_t type_bits) {
  constexpr std::uint64_t cpu = 1U << 1U;
  constexpr std::uint64_t gpu = 1U << 2U;
  constexpr std::uint64_t accelerator = 1U << 3U;
  // Oclgrind, a simulator, claims every type at once; it must not win over a real GPU.
  if ((type_bits & cpu) != 0) return "cpu";
  if ((type_bits & gpu) != 0) return "gpu";
  return (type_bits & accelerator) != 0 ? "accelerator" : "other";
}

}  // namespace clgap
