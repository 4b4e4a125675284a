#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/site.hpp"
#include "trace/events.hpp"

// What host samples say of the time in which the device waits. docs/host-samples.md gives the
// method.
namespace clgap {

/// The first is no part of a run's wall time. The others are its `host` class.
enum class RunPart : std::uint8_t { before_opencl, start_up, working, shut_down };
constexpr auto enum_names(RunPart /*tag*/) {
  return names("before-opencl", "start-up", "working", "shut-down");
}

struct HostStack {
  std::vector<std::uint64_t> frames;  // positions among the profile's, the outermost first
  ThreadState state = ThreadState::computing;
  RunPart part = RunPart::working;
  std::uint64_t samples = 0;
  std::int64_t time_ns = 0;
  // When it was first and last seen. These are not in reports.
  std::int64_t first_ns = 0;
  std::int64_t last_ns = 0;
};

struct HostProfile {
  std::vector<HostFrame> frames;
  std::vector<HostStack> stacks;  // the longest first
  std::vector<HostSamplesMissed> missed;

  // The rest is not in reports.
  std::vector<HostStack> in_calls;
  std::vector<HostStack> in_builds;
  std::map<ContextKey, std::vector<HostStack>> in_steps;
  /// Of the working time outside the `host` class: while the device worked, and while it did not.
  std::int64_t stopped_busy_ns = 0;
  std::int64_t stopped_idle_ns = 0;

  [[nodiscard]] bool has_samples() const {
    return std::ranges::any_of(stacks, [](const HostStack& it) { return it.samples > 0; });
  }
};

/// A frame of this name parts a thread that waits for a lock from the only other one that is busy.
inline constexpr const char* busy_thread_note = "(the only other busy thread)";

/// The time under one of the user's own lines.
struct HostLine {
  MaybeSite site;
  std::string function;
  std::optional<std::string> inside;           // what it mostly calls there
  ThreadState state = ThreadState::computing;  // for most of the time
  std::int64_t time_ns = 0;
  std::int64_t error_ns = 0;
  std::int64_t cpu_ns = 0;
  EnumArray<ThreadState, std::int64_t> states;  // not in reports
  MaybeSite behind;  // where the only other busy thread mostly was meanwhile; nor is this
};

}  // namespace clgap
