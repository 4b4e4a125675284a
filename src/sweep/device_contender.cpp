#include "sweep/device_contender.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "bench/cycle_loop.hpp"
#include "bench/probe.hpp"
#include "bench/workload.hpp"
#include "sweep/ladder.hpp"

namespace clgap {
namespace {

CycleConfig empty_cycle(std::uint64_t elements) {
  const std::uint64_t bytes = elements * sizeof(float);
  return {.iterations = 1,
          .buffers = {{.name = "input", .size = bytes, .content = Lent{}},
                      {.name = "output", .size = bytes, .content = Lent{}}},
          .kernels_checked = true};
}

void add_step(StepKind kind, std::string name, std::vector<std::size_t> buffers,
              CycleConfig& cycle) {
  cycle.order.push_back(cycle.steps.size());
  cycle.steps.push_back({.kind = kind,
                         .name = std::move(name),
                         .buffers = std::move(buffers),
                         .bytes = cycle.buffers[0].size});
}

void lend(const Task& task, CycleConfig& cycle) {
  cycle.buffers[0].content = Lent{.input = std::as_bytes(task.input)};
  cycle.buffers[1].content = Lent{.output = std::as_writable_bytes(task.output)};
}

/// Runs of a cycle, of which the analyser makes one ledger.
class Runs {
 public:
  explicit Runs(const Workload& workload)
      : probe_("", workload.session().info(), 1, nullptr),
        loop_(workload, Variant{}, &probe_),
        commands_(workload.config().commands_per_iteration()) {}

  Nanos once() {
    probe_.begin_segment(commands_);
    loop_.run(1);
    return probe_.end_segment();
  }
  Run finish() { return probe_.finish(true); }

 private:
  Probe probe_;
  CycleLoop loop_;
  std::uint64_t commands_;
};

/// The parts of a mean run of `total_ns`. Load and store are charged with their overhead too: a
/// driver's staging copies lie outside their events.
RunSplit split_of(const Run& run, std::int64_t total_ns, Arena& arena) {
  const auto untimed = [](const CommandStats& it) {
    return does_work(it.type) && it.timed < it.count;
  };
  if (run.ledger[LedgerClass::unknown] > 0 || std::ranges::any_of(run.commands, untimed)) {
    for (const TrustReason& reason : run.trust.reasons) arena.doubts.insert(reason.id);
    return {};
  }
  std::int64_t transfer_ns = 0;
  std::int64_t on_device_ns = busy_ns(run.ledger);
  for (const CommandStats& it : run.commands) {
    if (it.type != CommandType::write && it.type != CommandType::read) continue;
    transfer_ns += it.device_ns.value_or(0) + it.overhead_ns;
    on_device_ns -= it.device_ns.value_or(0);
  }
  const auto each = [&](std::int64_t ns) {
    return round_ns(static_cast<double>(std::max<std::int64_t>(ns, 0)) *
                    static_cast<double>(total_ns) /
                    static_cast<double>(std::max<std::int64_t>(run.wall_ns, 1)));
  };
  // The ledger's kernel time is exact. Only a copy or a fill adds to it.
  const bool kernels_only = std::ranges::none_of(run.commands, [](const CommandStats& it) {
    return it.type == CommandType::copy || it.type == CommandType::fill;
  });
  const std::int64_t kernel_ns =
      std::min(each(kernels_only ? run.ledger[LedgerClass::kernel] : on_device_ns), total_ns);
  transfer_ns = std::min(each(transfer_ns), total_ns - kernel_ns);
  return {transfer_ns, total_ns - transfer_ns - kernel_ns, kernel_ns};
}

class DeviceContender final : public Contender {
 public:
  DeviceContender(const Implementation& implementation, Arena& arena)
      : arena_(&arena), own_(std::get_if<ConfigValue>(&implementation.how)) {
    if (own_ != nullptr) {
      check_own();
    } else if (const Rung rung = std::get<Rung>(implementation.how);
               BlurRung::suits(session(), rung)) {
      first_build_ns_ = rung_.emplace(session(), rung).build_time().count();
    }
  }

  [[nodiscard]] MaybeNs first_build_ns() const override { return first_build_ns_; }

  [[nodiscard]] std::optional<Obstacle> obstacle(std::uint64_t size,
                                                 std::uint64_t spare_bytes) const override {
    if (own_ == nullptr && !rung_)
      return Obstacle{PointStatus::unsupported, "the device has no double precision"};
    const DeviceInfo& device = session().info();
    std::uint64_t all_bytes = 0;
    for (const BufferSpec& buffer : cycle_at(size).buffers) {
      all_bytes += buffer.size;
      if (buffer.size <= device.max_buffer_bytes) continue;
      return Obstacle{
          PointStatus::over_memory,
          fmt::format("it needs a buffer of {}, and the device's largest is {}",
                      format_bytes(buffer.size), format_bytes(device.max_buffer_bytes))};
    }
    const std::uint64_t room =
        device.type == "cpu" ? std::min(device.memory_bytes, spare_bytes) : device.memory_bytes;
    if (all_bytes <= room) return std::nullopt;
    return Obstacle{PointStatus::over_memory,
                    fmt::format("its buffers take {}, and the device has {}",
                                format_bytes(all_bytes), format_bytes(room))};
  }

  void measure(const Task& task, Nanos time, const std::function<void()>& after_first,
               SweepPoint& point) override {
    CycleConfig cycle = cycle_at(static_cast<std::uint64_t>(task.size));
    lend(task, cycle);
    const auto fail = [&](PointStatus status, std::string reason) {
      point = {point.implementation, point.size, status, std::move(reason)};
    };
    try {
      Workload workload(session(), cycle);
      Runs first(workload);
      const std::int64_t first_ns = first.once().count();
      FirstRun& run =
          point.first.emplace(FirstRun{.build_ns = workload.build_time().count(),
                                       .allocation_ns = workload.allocation_time().count(),
                                       .split = split_of(first.finish(), first_ns, *arena_)});
      run.total_ns = run.build_ns + run.allocation_ns + first_ns;
      after_first();

      Runs steady(workload);
      measure_steady_state(
          time,
          [&] {
            // So that a kernel cannot pass on what its last run left.
            if (own_ != nullptr) workload.reset_buffers();
            return steady.once();
          },
          point);
      const Run all = steady.finish();
      point.ledger = scaled(all.ledger, point.total_ns.value_or(0));
      point.split = split_of(all, point.total_ns.value_or(0), *arena_);
    } catch (const cl::Error& error) {
      // Only setting up throws these.
      const bool full =
          error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.err() == CL_OUT_OF_HOST_MEMORY;
      fail(full ? PointStatus::over_memory : PointStatus::failed, describe(error));
    } catch (const DriverError& error) {
      fail(PointStatus::failed, error.what());
    }
  }

 private:
  [[nodiscard]] const Session& session() const { return *arena_->session; }

  [[nodiscard]] CycleConfig cycle_at(std::uint64_t size) const {
    const SweepConfig& config = *arena_->config;
    CycleConfig cycle = empty_cycle(config.elements_at(size));
    add_step(StepKind::write, "load", {0}, cycle);
    if (rung_) rung_->add_steps(size, config.box.value_or(1), cycle);
    if (own_ != nullptr)
      cycle = read_device_steps(own_->with(config.variables(size)), std::move(cycle));
    add_step(StepKind::read, "store", {1}, cycle);
    return cycle;
  }

  void check_own() {
    for (const std::uint64_t size : arena_->config->sizes) {
      try {
        static_cast<void>(cycle_at(size));
      } catch (const InputError& error) {
        if (size == arena_->config->sizes[0] && arena_->config->sizes.size() == 1) throw;
        throw InputError(fmt::format("{} That is at size {}.", error.what(), size));
      }
    }
    const CycleConfig cycle = cycle_at(arena_->config->sizes[0]);
    UserKernels kernels(session(), cycle);
    const HostTime begin = host_now();
    for (const Step& step : cycle.steps) {
      if (step.kind == StepKind::source) kernels.check(step);
    }
    first_build_ns_ = (host_now() - begin).count();
  }

  Arena* arena_;
  const ConfigValue* own_;
  std::optional<BlurRung> rung_;
  MaybeNs first_build_ns_;
};

}  // namespace

std::unique_ptr<Contender> device_contender(const Implementation& implementation, Arena& arena) {
  return std::make_unique<DeviceContender>(implementation, arena);
}

MaybeNs measure_copy(const Task& task, Nanos time, Arena& arena) {
  CycleConfig cycle = empty_cycle(task.input.size());
  add_step(StepKind::copy, "copy", {0, 1}, cycle);
  try {
    const Workload workload(*arena.session, cycle);
    // Real data, because a device may compress memory that holds one value.
    workload.queue(false, 0).enqueueWriteBuffer(workload.set(0).buffers[0], CL_TRUE, 0,
                                                task.input.size_bytes(), task.input.data());
    Runs(workload).once();
    Runs steady(workload);
    SweepPoint point;
    measure_steady_state(time, [&] { return steady.once(); }, point);
    const std::optional<Distribution> copies = steady.finish().commands.at(0).start_to_end;
    return copies ? MaybeNs(copies->mean_ns) : std::nullopt;
  } catch (const cl::Error&) {
    return std::nullopt;
  } catch (const DriverError&) {
    return std::nullopt;
  }
}

}  // namespace clgap
