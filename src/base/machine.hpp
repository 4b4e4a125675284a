#pragma once

#include <cstdint>

#include "base/time.hpp"

namespace clgap {

/// What this process could still take without swapping or being killed, a container's or a batch
/// system's limit included.
std::uint64_t available_memory_bytes();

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
