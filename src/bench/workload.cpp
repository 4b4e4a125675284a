#include "bench/workload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <functional>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

/// Tens of thousands of live events have exhausted hosts of NVIDIA's driver.
constexpr std::uint64_t most_commands_in_flight = 32'768;

std::vector<bool> find_per_iteration(const CycleConfig& config) {
  std::vector<bool> seen(config.buffers.size());
  std::vector<bool> overwritten_first(config.buffers.size());
  for (const Step& step : config.steps) {
    const bool overwrites =
        step.loads() || step.kind == StepKind::fill || step.kind == StepKind::copy;
    for (const std::size_t buffer : step.buffers) {
      if (seen[buffer]) continue;
      seen[buffer] = true;
      overwritten_first[buffer] =
          config.buffers[buffer].scratch || (overwrites && buffer == step.buffers.back() &&
                                             step.bytes == config.buffers[buffer].size);
    }
  }
  return overwritten_first;
}

template <class Predicate>
bool any_step_on(const CycleConfig& config, std::size_t buffer, Predicate predicate) {
  return std::ranges::any_of(config.steps, [&](const Step& step) {
    return std::invoke(predicate, step) && step.buffers[0] == buffer;
  });
}

std::uint64_t host_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

Workload::Workload(const Session& session, const CycleConfig& config)
    : session_(&session),
      config_(&config),
      per_iteration_(find_per_iteration(config)),
      windows_(config.buffers.begin(), config.buffers.end()),
      user_kernels_(session, config),
      trips_(config.steps.size()) {
  check_fit();
  const HostTime begin = host_now();
  for (const Step& step : config.steps) {
    if (step.kind != StepKind::source) continue;
    user_kernels_.program_for(step);
    if (!config.kernels_checked) user_kernels_.check(step);
  }
  build_time_ = host_now() - begin;
  calibrate();
  queues_[0] = session.make_queue();
  queues_[pipeline_depth] = session.make_profiling_queue();
  add_host_side(MemoryKind::pageable);
  const HostTime unallocated = host_now();
  add_set();
  reset_buffers();
  allocation_time_ = host_now() - unallocated;
}

std::uint64_t Workload::device_bytes(std::size_t sets) const {
  std::uint64_t total = 0;
  for (std::size_t i = 0; i < config_->buffers.size(); ++i) {
    total += config_->buffers[i].size * (per_iteration_[i] ? sets : 1);
  }
  return total;
}

void Workload::check_fit() const {
  const DeviceInfo& device = session_->info();
  for (const BufferSpec& buffer : config_->buffers) {
    if (buffer.size <= device.max_buffer_bytes) continue;
    throw InputError(fmt::format(
        "{}: {} is more than the largest buffer of {}, which is {}. Make it smaller, split it, or "
        "choose another --device.",
        buffer.where, format_bytes(buffer.size), printable(device.name),
        format_bytes(device.max_buffer_bytes)));
  }
  if (device_bytes(1) > device.memory_bytes) {
    throw InputError(fmt::format(
        "the buffers take {} together, but {} has {}. Make them smaller, or choose another "
        "--device.",
        format_bytes(device_bytes(1)), printable(device.name), format_bytes(device.memory_bytes)));
  }
  // Input and output of two kinds, the host's model of the cycle and the checked stores.
  constexpr std::uint64_t host_copies = 8;
  if (!config_->buffers.empty() && lent(0) == nullptr &&
      device_bytes(1) > host_memory_bytes() / host_copies) {
    throw InputError(fmt::format(
        "the buffers take {} together, and the host needs up to {} times that, but has {}. Make "
        "them smaller.",
        format_bytes(device_bytes(1)), host_copies, format_bytes(host_memory_bytes())));
  }
}

void Workload::calibrate() {
  for (std::size_t i = 0; i < config_->steps.size(); ++i) {
    const Step& step = config_->steps[i];
    if (step.kind != StepKind::spin) continue;
    if (!spinner_) {
      spinner_.emplace(*session_);
      spare_word_ = session_->make_buffer(4);
    }
    const Spinner::Setting setting = spinner_->calibrate(step.duration);
    trips_[i] = setting.trips;
    if (setting.duration < step.duration) {
      warnings_.push_back(fmt::format(
          "This driver cuts long loops short, so {} runs for about {}, not {}. Use a shorter spin "
          "with \"repeat\".",
          in_quotes(step.name), format_duration(setting.duration.count()),
          format_duration(step.duration.count())));
    }
  }
}

void Workload::recalibrate() {
  warnings_.clear();
  calibrate();
  for (BufferSet& set : sets_) bind_spins(set);
}

void Workload::bind_spins(BufferSet& set) const {
  for (std::size_t i = 0; i < config_->steps.size(); ++i) {
    const Step& step = config_->steps[i];
    if (step.kind != StepKind::spin || !spinner_) continue;
    const cl::Buffer& buffer = step.buffers.empty() ? spare_word_ : set.buffers[step.buffers[0]];
    set.kernels[i] = spinner_->make_kernel(buffer, trips_[i], salt_of(i));
  }
}

void Workload::add_set() {
  BufferSet set;
  for (std::size_t i = 0; i < config_->buffers.size(); ++i) {
    set.buffers.push_back(sets_.empty() || per_iteration_[i]
                              ? session_->make_buffer(config_->buffers[i].size)
                              : sets_[0].buffers[i]);
  }
  set.kernels.resize(config_->steps.size());
  for (std::size_t i = 0; i < config_->steps.size(); ++i) {
    const Step& step = config_->steps[i];
    if (step.kind == StepKind::source) set.kernels[i] = user_kernels_.make(step, set.buffers);
  }
  bind_spins(set);
  sets_.push_back(std::move(set));
}

void Workload::add_host_side(MemoryKind memory) {
  HostSide side;
  for (std::size_t i = 0; i < config_->buffers.size(); ++i) {
    const BufferSpec& buffer = config_->buffers[i];
    // Every buffer's first content comes from its pageable input.
    const bool loaded = lent(i) == nullptr &&
                        (memory == MemoryKind::pageable || any_step_on(*config_, i, &Step::loads));
    const bool stored = lent(i) == nullptr && any_step_on(*config_, i, &Step::stores);
    side.inputs.push_back(
        std::make_unique<HostMemory>(*session_, memory, loaded ? windows_[i].array_bytes() : 0));
    side.outputs.push_back(
        std::make_unique<HostMemory>(*session_, memory, stored ? buffer.size : 0));
    if (loaded) fill_input(buffer, side.inputs.back()->bytes());
  }
  host_[memory] = std::move(side);
}

void Workload::warn_of_shared_buffers() {
  for (std::size_t i = 0; i < config_->buffers.size(); ++i) {
    const bool moved =
        any_step_on(*config_, i, &Step::loads) || any_step_on(*config_, i, &Step::stores);
    if (per_iteration_[i] || !moved) continue;
    warnings_.push_back(fmt::format(
        "The buffer {} may carry state between iterations, so pipelined keeps one copy of it and "
        "its transfers take turns with its kernels. If it carries none, give it \"scratch\": true.",
        in_quotes(config_->buffers[i].name)));
  }
}

std::optional<std::string> Workload::prepare(const Variant& variant) {
  const bool pipelined = variant.wait == WaitStyle::pipelined;
  const std::uint64_t in_flight = pipelined ? pipeline_depth : variant.batch;
  if (variant.wait != WaitStyle::blocking &&
      in_flight >
          most_commands_in_flight / std::max<std::uint64_t>(config_->commands_per_iteration(), 1)) {
    return fmt::format("it would keep more than the limit of {} in flight",
                       counted(most_commands_in_flight, "command"));
  }
  if (pipelined && device_bytes(pipeline_depth) > session_->info().memory_bytes) {
    return fmt::format("its {} buffer sets take {}, more than the device has", pipeline_depth,
                       format_bytes(device_bytes(pipeline_depth)));
  }
  try {
    if (host_[variant.memory].inputs.empty()) add_host_side(variant.memory);
    if (pipelined && sets_.size() < pipeline_depth) {
      for (std::size_t lane = 1; lane < pipeline_depth; ++lane) {
        queues_.at(lane) = session_->make_queue();
        queues_.at(pipeline_depth + lane) = session_->make_profiling_queue();
      }
      while (sets_.size() < pipeline_depth) add_set();
      reset_buffers();
      warn_of_shared_buffers();
    }
  } catch (const cl::Error& error) {
    sets_.resize(std::min<std::size_t>(sets_.size(), pipelined ? 1 : pipeline_depth));
    return "its memory could not be allocated: " + describe(error);
  }
  return std::nullopt;
}

void Workload::reset_buffers() {
  const cl::CommandQueue& plain = queue(false, 0);
  for (const BufferSet& set : sets_) {
    for (std::size_t i = 0; i < set.buffers.size(); ++i) {
      if (!per_iteration_[i] && &set != sets_.data()) continue;
      if (lent(i) != nullptr) {
        const std::uint64_t bytes = config_->buffers[i].size;
        // Some drivers fill a byte at a time if the pattern is one.
        if (bytes % sizeof(cl_uint) == 0) {
          plain.enqueueFillBuffer(set.buffers[i], cl_uint{UINT32_MAX}, 0, bytes);
        } else {
          plain.enqueueFillBuffer(set.buffers[i], cl_uchar{UINT8_MAX}, 0, bytes);
        }
        continue;
      }
      const std::span<const std::byte> content = input(MemoryKind::pageable, i, 0);
      plain.enqueueWriteBuffer(set.buffers[i], CL_TRUE, 0, content.size(), content.data());
    }
  }
  constexpr std::uint32_t zero = 0;
  if (spinner_) plain.enqueueWriteBuffer(spare_word_, CL_TRUE, 0, sizeof zero, &zero);
  plain.finish();
}

}  // namespace clgap
