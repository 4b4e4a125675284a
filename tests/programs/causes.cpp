// A small job for each cause that clgap names, and the same job repaired:
//
//     causes CAUSE [repaired]

#include <CL/opencl.hpp>
#include <chrono>
#include <cstdio>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Duration = std::chrono::duration<double>;
using std::this_thread::sleep_for;

constexpr const char* source = R"(
void spin(global uint* x, uint n) {
  uint v = x[0];
  for (uint i = 0; i < n; ++i) v = (v ^ (v >> 7)) * 1664525u + i;
  x[0] = v;
}
kernel void trial(global uint* x, uint n) { spin(x, n); }
kernel void work(global uint* x, uint n) { spin(x, n); })";

cl::Device first_gpu_else_any() {
  std::vector<cl::Platform> platforms;
  cl::Platform::get(&platforms);
  cl::Device chosen;
  for (const cl::Platform& platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_GPU) return device;
      if (chosen() == nullptr) chosen = device;
    }
  }
  return chosen;
}

struct Job {
  static constexpr std::size_t bytes = 2U << 20U;

  explicit Job(bool is_repaired) : repaired(is_repaired) {
    program.build();
    kernel = cl::Kernel(program, "work");
    kernel.setArg(0, buffer);

    cl::Kernel trial(program, "trial");
    trial.setArg(0, buffer);
    for (const cl_uint trips : {1U, 1'000'000U}) {
      const auto begin = std::chrono::steady_clock::now();
      trial.setArg(1, trips);
      queue.enqueueNDRangeKernel(trial, cl::NullRange, {1}, {1});
      queue.finish();
      trip = Duration(std::chrono::steady_clock::now() - begin) / trips;
    }
  }

  void launch(Duration time, cl::Event* event = nullptr) {
    kernel.setArg(1, static_cast<cl_uint>(time / trip));
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, {1}, {1}, nullptr, event);
  }
  void run(Duration time) {
    launch(time);
    queue.finish();
  }

  bool repaired;
  cl::Device device = first_gpu_else_any();
  cl::Context context{device};
  cl::CommandQueue queue{context, device};
  cl::Program program{context, source};
  cl::Buffer buffer{context, CL_MEM_READ_WRITE, bytes};
  cl::Kernel kernel;
  std::vector<char> pageable = std::vector<char>(bytes);
  Duration trip{};  // the time of one trip of the kernels' loop
};

void host_work(Job& job) {
  for (int i = 0; i < 100; ++i) {
    if (!job.repaired) sleep_for(2ms);
    job.launch(5ms);
    job.queue.flush();
    if (job.repaired) sleep_for(2ms);
    job.queue.finish();
  }
}

void stall(Job& job) {
  for (int i = 0; i < 100; ++i) {
    if (i == 60 && !job.repaired) sleep_for(400ms);
    job.run(5ms);
  }
}

/// No fault of the program's, but its pauses recur.
void checkpoints(Job& job) {
  for (int i = 1; i <= 100; ++i) {
    if (i % 20 == 0) sleep_for(100ms);
    job.run(1ms);
  }
}

/// Nor this: it waits for one queue while the other works.
void double_buffering(Job& job) {
  cl::CommandQueue other(job.context, job.device);
  for (int i = 0; i < 100; ++i) {
    job.launch(1ms);
    std::swap(job.queue, other);
    job.queue.finish();
  }
  other.finish();
}

void read_waits_for_kernels(Job& job) {
  job.launch(500ms);
  if (job.repaired) job.queue.finish();
  job.queue.enqueueReadBuffer(job.buffer, CL_TRUE, 0, 4, job.pageable.data());
}

void warm_up(Job& job) {
  const auto first_use = [] { sleep_for(200ms); };
  if (job.repaired) first_use();
  for (int i = 0; i < 100; ++i) {
    job.launch(5ms);
    if (i == 0 && !job.repaired) first_use();
    job.queue.finish();
  }
}

void rebuild_in_loop(Job& job) {
  for (int i = 0; i < 20; ++i) {
    if (!job.repaired) cl::Program(job.context, source).build();
    job.run(5ms);
  }
}

void recreate_in_loop(Job& job) {
  for (int i = 0; i < 100; ++i) {
    if (!job.repaired) job.buffer = cl::Buffer(job.context, CL_MEM_READ_WRITE, 4096);
    job.kernel.setArg(0, job.buffer);
    job.run(100us);
  }
}

void pageable_transfers(Job& job) {
  const cl::Buffer pinned(job.context, CL_MEM_ALLOC_HOST_PTR, Job::bytes);
  void* host = job.pageable.data();
  if (job.repaired)
    host = job.queue.enqueueMapBuffer(pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, Job::bytes);
  for (int i = 0; i < 200; ++i) {
    job.run(1ms);
    job.queue.enqueueReadBuffer(job.buffer, CL_FALSE, 0, Job::bytes, host);
    job.queue.finish();
  }
}

void missing_flush(Job& job) {
  for (int i = 0; i < 50; ++i) {
    job.launch(5ms);
    if (job.repaired) job.queue.flush();
    sleep_for(4ms);
    job.queue.finish();
  }
}

void busy_wait(Job& job) {
  for (int i = 0; i < 50; ++i) {
    cl::Event done;
    job.launch(20ms, &done);
    job.queue.flush();
    while (done.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
      if (job.repaired) sleep_for(200us);
    }
  }
}

void blocking_waits(Job& job) {
  for (int i = 1; i <= 2000; ++i) {
    job.launch(100us);
    if (!job.repaired || i % 100 == 0) job.queue.finish();
  }
}

void small_kernels(Job& job) {
  for (int i = 0; i < 100; ++i) {
    for (int part = 0; part < (job.repaired ? 1 : 200); ++part)
      job.launch(job.repaired ? 1ms : 0us);
    job.queue.finish();
  }
}

void profiling_cost(Job& job) {
  job.queue =
      cl::CommandQueue(job.context, job.device,
                       job.repaired ? 0 : cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE});
  for (int i = 0; i < 2000; ++i) {
    cl::Event done;
    job.launch(100us, &done);
    done.wait();
  }
}

void event_leak(Job& job) {
  for (int i = 0; i < 500; ++i) {
    cl::Event done;
    job.launch(1ms, &done);
    done.wait();
    if (!job.repaired) done() = nullptr;
  }
}

void slowdown(Job& job) {
  for (int i = 0; i < 400; ++i) {
    sleep_for(job.repaired ? 0us : i * 10us);
    job.run(5ms);
  }
}

/// Its repair is to spoil it.
void device_bound(Job& job) {
  for (int i = 0; i < 50; ++i) {
    if (job.repaired) sleep_for(5ms);
    job.run(20ms);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string, void (*)(Job&)> jobs{
      {"host-work", host_work},
      {"stall", stall},
      {"checkpoints", checkpoints},
      {"double-buffering", double_buffering},
      {"read-waits-for-kernels", read_waits_for_kernels},
      {"warm-up", warm_up},
      {"rebuild-in-loop", rebuild_in_loop},
      {"recreate-in-loop", recreate_in_loop},
      {"pageable-transfers", pageable_transfers},
      {"missing-flush", missing_flush},
      {"busy-wait", busy_wait},
      {"blocking-waits", blocking_waits},
      {"small-kernels", small_kernels},
      {"profiling-cost", profiling_cost},
      {"event-leak", event_leak},
      {"slowdown", slowdown},
      {"device-bound", device_bound}};
  if (argc < 2 || !jobs.contains(argv[1])) return 2;
  Job job(argc > 2);
  jobs.at(argv[1])(job);
} catch (const std::exception& error) {
  std::fprintf(stderr, "causes: %s\n", error.what());
  return 1;
}
