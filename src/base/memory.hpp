#pragma once

#include <cstdint>

namespace clgap {

/// What this process could still take without swapping or being killed, a container's or a batch
/// system's limit included.
std::uint64_t available_memory_bytes();

}  // namespace clgap
