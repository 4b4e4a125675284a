#pragma once

#include <filesystem>
#include <optional>

#include "collect/stacks/cpu_samples.hpp"
#include "collect/stacks/sample_store.hpp"
#include "collect/stacks/thread_probe.hpp"
#include "collect/stacks/timer_samples.hpp"

namespace clgap {

/// What a process's pool says of it.
struct SampleTarget {
  pid_t thread = 0;              // 0 is its first, and so is one that has ended
  std::uint64_t timer_ring = 0;  // if the recorder's timer runs
};

/// How long the sampler was kept from its turn.
struct HoldUp {
  Nanos length{};
  bool with_process = false;  // it was stopped because that was
};

/// Samples one thread of another process.
class ProcessSampler {
 public:
  explicit ProcessSampler(pid_t pid) : pid_(pid) {}

  /// It stands for `interval`.
  void sample(const SampleTarget& target, Nanos interval, const HoldUp& hold_up);
  /// Whether the thread's native code can be sampled only from inside.
  [[nodiscard]] bool wants_timer() const {
    return cpu_ && !cpu_->works() && obstacle_ != SampleMiss::no_access &&
           TimerSamples::are_harmless();
  }
  [[nodiscard]] SampleStore& store() { return store_; }

 private:
  void look_at_modules(HostTime now);
  /// False if the thread runs no Python.
  bool sample_python(HostTime now, const ThreadProbe::Reading& reading, Nanos interval);
  void sample_native(HostTime now, const ThreadProbe::Reading& reading, Nanos interval,
                     std::uint64_t timer_ring);
  void add_holder(FrameIds& stack, bool of_pythons_lock);

  pid_t pid_;
  SampleStore store_;
  std::optional<ThreadProbe> probe_;
  pid_t ended_thread_ = 0;
  std::optional<CpuSamples> cpu_;
  std::optional<TimerSamples> timer_;
  FrameIds last_computing_;
  std::optional<NativeStacks> native_;
  std::optional<PythonStacks> python_;
  std::optional<SampleMiss> obstacle_;
  std::filesystem::path program_;
  HostTime began_;
  HostTime next_look_;
};

}  // namespace clgap
