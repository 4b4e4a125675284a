#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "bench/cycle_config.hpp"
#include "bench/input_data.hpp"
#include "bench/spin.hpp"
#include "bench/user_kernel.hpp"
#include "bench/variant.hpp"
#include "device/host_memory.hpp"
#include "device/session.hpp"

namespace clgap {

/// Iterations that the pipelined variant keeps in flight: one loads, one computes, one stores.
inline constexpr std::size_t pipeline_depth = 3;

/// One iteration's device buffers, and the kernels bound to them.
struct BufferSet {
  std::vector<cl::Buffer> buffers;  // by the config's index
  std::vector<cl::Kernel> kernels;  // by step
};

/// A cycle made real on a device. All variants share it, so they need memory only once.
class Workload {
 public:
  /// Builds and calibrates the kernels. Throws an InputError if the cycle does not fit the device.
  Workload(const Session& session, const CycleConfig& config);

  /// Makes what `variant` needs, or returns why it cannot run.
  std::optional<std::string> prepare(const Variant& variant);
  /// Follows a change in the durations of the config's spin steps.
  void recalibrate();
  /// Gives every device buffer its first content again.
  void reset_buffers();

  [[nodiscard]] const Session& session() const { return *session_; }
  [[nodiscard]] const CycleConfig& config() const { return *config_; }
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  [[nodiscard]] Nanos build_time() const { return build_time_; }
  /// Of the first set of buffers, with their first content: drivers allocate at first use.
  [[nodiscard]] Nanos allocation_time() const { return allocation_time_; }
  [[nodiscard]] const BufferSet& set(std::size_t index) const { return sets_[index]; }
  /// Whether each set has its own copy, because no iteration reads what the last left in it.
  [[nodiscard]] bool is_per_iteration(std::size_t buffer) const { return per_iteration_[buffer]; }
  [[nodiscard]] const cl::CommandQueue& queue(bool profiled, std::size_t lane) const {
    return queues_.at((profiled ? pipeline_depth : 0) + lane);
  }

  [[nodiscard]] std::span<const std::byte> input(MemoryKind memory, std::size_t buffer,
                                                 std::uint64_t iteration) const {
    if (const Lent* arrays = lent(buffer)) return arrays->input;
    return host_[memory].inputs[buffer]->bytes().subspan(windows_[buffer].offset(iteration),
                                                         config_->buffers[buffer].size);
  }
  [[nodiscard]] std::span<std::byte> output(MemoryKind memory, std::size_t buffer) const {
    if (const Lent* arrays = lent(buffer)) return arrays->output;
    return host_[memory].outputs[buffer]->bytes();
  }

  /// What distinguishes a spin step's result from another's.
  static std::uint32_t salt_of(std::size_t step) { return static_cast<std::uint32_t>(step) + 1; }

 private:
  struct HostSide {
    std::vector<std::unique_ptr<HostMemory>> inputs;
    std::vector<std::unique_ptr<HostMemory>> outputs;
  };

  [[nodiscard]] const Lent* lent(std::size_t buffer) const {
    return std::get_if<Lent>(&config_->buffers[buffer].content);
  }
  void check_fit() const;
  [[nodiscard]] std::uint64_t device_bytes(std::size_t sets) const;
  void calibrate();
  void bind_spins(BufferSet& set) const;
  void add_set();
  void add_host_side(MemoryKind memory);
  void warn_of_shared_buffers();

  const Session* session_;
  const CycleConfig* config_;
  std::vector<bool> per_iteration_;
  std::vector<InputWindow> windows_;
  UserKernels user_kernels_;
  std::optional<Spinner> spinner_;
  std::vector<std::uint32_t> trips_;  // by step
  cl::Buffer spare_word_;             // for spin steps that name no buffer
  std::vector<BufferSet> sets_;
  EnumArray<MemoryKind, HostSide> host_;
  std::array<cl::CommandQueue, 2 * pipeline_depth> queues_;
  std::vector<std::string> warnings_;
  Nanos build_time_{};
  Nanos allocation_time_{};
};

}  // namespace clgap
