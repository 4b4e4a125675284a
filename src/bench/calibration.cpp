#include "bench/calibration.hpp"

#include "bench/launch_bench.hpp"

namespace clgap {
namespace {

/// Launches on `queue` with a wait after every `batch`, asking for what the recorder asks if
/// `timed`.
Experiment launches(const EmptyKernel& kernel, const cl::CommandQueue& queue, std::uint64_t batch,
                    bool timed) {
  return Experiment(
      [&kernel, &queue, batch, timed](std::uint64_t count) {
        std::vector<cl::Event> events(timed ? batch : 0);
        for (std::uint64_t done = 0; done < count; done += batch) {
          for (std::uint64_t i = 0; i < batch; ++i)
            kernel.enqueue(queue, timed ? &events[i] : nullptr);
          queue.finish();
          for (cl::Event& event : events) {
            event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
            event.getProfilingInfo<CL_PROFILING_COMMAND_QUEUED>();
            event.getProfilingInfo<CL_PROFILING_COMMAND_SUBMIT>();
            event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
            event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
            event = cl::Event();
          }
        }
        return std::nullopt;
      },
      batch);
}

}  // namespace

Calibration calibrate_timing(const Device& device, Nanos time) {
  const Session session(device);
  const EmptyKernel kernel(session);
  const cl::CommandQueue profiling = session.make_profiling_queue();
  const auto measure = [&](std::uint64_t batch, Range& timing, Range& idling) {
    Experiment plain = launches(kernel, kernel.queue(), batch, false);
    Experiment idle = launches(kernel, profiling, batch, false);
    Experiment timed = launches(kernel, profiling, batch, true);
    interleave({&plain, &idle, &timed}, time / 2);
    timing = Range::of(timed.mean_ns() - plain.mean_ns());
    idling = Range::of(idle.mean_ns() - plain.mean_ns());
  };
  Calibration calibration{.device = device.info.name};
  measure(1, calibration.blocking, calibration.idle_blocking);
  measure(floor_batch, calibration.batched, calibration.idle_batched);
  return calibration;
}

}  // namespace clgap
