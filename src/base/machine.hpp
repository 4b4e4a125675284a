#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

#include "base/time.hpp"

namespace clgap {

/// What this process could still take without swapping or being killed, a container's or a batch
/// system's limit included.
std::uint64_t available_memory_bytes();

/// The name of the network file system with this `f_type`, or that holds `path`, if it is one.
std::optional<std::string_view> network_file_system(std::uint32_t type);
std::optional<std::string_view> network_file_system_of(const std::filesystem::path& path);

/// What other processes use of the processors that this one may run on, from now on.
class OthersLoad {
 public:
  OthersLoad();
  /// 0 until enough time has passed to tell.
  [[nodiscard]] double share() const;

 private:
  HostTime begin_ = host_now();
  Nanos own_ = process_cpu_time();
  Nanos busy_;
};

}  // namespace clgap
