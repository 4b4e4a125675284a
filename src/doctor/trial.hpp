#pragma once

#include <cstdint>
#include <string_view>

namespace clgap::doctor {

/// Each is a write, a kernel and a read, and then a phase.
inline constexpr std::uint64_t trial_iterations = 20;

/// The tiny program that the checks record. Throws if the device computes a wrong result.
void run_trial(std::string_view device);

}  // namespace clgap::doctor
