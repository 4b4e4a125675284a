// Small jobs of kinds that users of OpenCL have reported in public, each with its repair. It prints
// how long the job's loop took, in nanoseconds.
//
//     cases NAME [repaired]

#include <CL/cl.h>
#include <sys/mman.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using Duration = std::chrono::duration<double>;
using Sizes = std::vector<std::size_t>;
using std::this_thread::sleep_for;

constexpr std::size_t mebibyte = 1U << 20U;

struct Job {
  explicit Job(bool is_repaired) : repaired(is_repaired) {
    const char* source = R"(
      void spin(global uint* x, uint n) {
        uint v = x[0];
        for (uint i = 0; i < n; ++i) v = (v ^ (v >> 7)) * 1664525u + i;
        x[0] = v;
      }
      kernel void trial(global uint* x, uint n) { spin(x, n); }
      kernel void work(global uint* x, uint n) { spin(x, n); }
      kernel void scale(global uint* x, uint n) {
        x[get_global_id(1) * get_global_size(0) + get_global_id(0)] += n;
      })";
    std::array<cl_platform_id, 8> platforms{};
    cl_uint count = 0;
    clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    cl_platform_id platform = platforms[0];
    for (cl_platform_id it : platforms) {
      if (it != nullptr && clGetDeviceIDs(it, CL_DEVICE_TYPE_GPU, 0, nullptr, &count) == CL_SUCCESS)
        platform = it;
    }
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices.data(), &count) != CL_SUCCESS)
      std::exit(1);
    context =
        clCreateContext(nullptr, count > 1 ? 2 : 1, devices.data(), nullptr, nullptr, nullptr);
    program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
    queue = make_queue();
    data = make_buffer(8 * mebibyte);
    kernel = make_kernel("trial");
    for (const cl_uint trips : {1U, 1'000'000U}) {
      const auto begin = Clock::now();
      clEnqueueNDRangeKernel(queue, with_trips(trips), 1, nullptr, &one, &one, 0, nullptr, nullptr);
      clFinish(queue);
      trip = Duration(Clock::now() - begin) / trips;
    }
    kernel = make_kernel("work");
  }

  [[nodiscard]] cl_command_queue make_queue(std::size_t device = 0,
                                            cl_command_queue_properties kind = 0) const {
    return clCreateCommandQueue(context, devices.at(device), kind, nullptr);
  }
  [[nodiscard]] cl_mem make_buffer(std::size_t bytes, void* content = nullptr) const {
    return clCreateBuffer(context, content != nullptr ? CL_MEM_COPY_HOST_PTR : 0, bytes, content,
                          nullptr);
  }
  [[nodiscard]] cl_kernel make_kernel(const char* name) const {
    cl_kernel made = clCreateKernel(program, name, nullptr);
    clSetKernelArg(made, 0, sizeof(cl_mem), static_cast<const void*>(&data));
    return made;
  }
  [[nodiscard]] cl_kernel with_trips(cl_uint trips) const {
    clSetKernelArg(kernel, 1, sizeof trips, &trips);
    return kernel;
  }
  void use(cl_mem buffer) const {
    clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&buffer));
  }

  void launch(Duration time, cl_event after = nullptr, cl_event* event = nullptr) const {
    clEnqueueNDRangeKernel(queue, with_trips(static_cast<cl_uint>(time / trip)), 1, nullptr, &one,
                           &one, after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr,
                           event);
  }
  void launch(const Sizes& global, const Sizes& local) const {
    clEnqueueNDRangeKernel(queue, with_trips(1), static_cast<cl_uint>(global.size()), nullptr,
                           global.data(), local.empty() ? nullptr : local.data(), 0, nullptr,
                           nullptr);
  }
  void write(cl_mem to, std::size_t bytes, std::size_t offset = 0) const {
    clEnqueueWriteBuffer(queue, to, CL_FALSE, offset, bytes, host.data(), 0, nullptr, nullptr);
  }
  void read(std::size_t bytes, cl_bool blocking = CL_TRUE, std::size_t offset = 0) {
    clEnqueueReadBuffer(queue, data, blocking, offset, bytes, result.data(), 0, nullptr, nullptr);
  }
  void finish() const { clFinish(queue); }

  static constexpr std::size_t one = 1;
  bool repaired;
  std::array<cl_device_id, 2> devices{};
  cl_context context = nullptr;
  cl_program program = nullptr;
  cl_command_queue queue = nullptr;
  cl_mem data = nullptr;
  cl_kernel kernel = nullptr;
  std::vector<char> host = std::vector<char>(16 * mebibyte, 1);
  std::vector<char> result = std::vector<char>(64U << 10U);
  Duration trip{};  // the time of one trip of the kernels' loop
};

void builds_at_start(Job& job) {
  for (int i = 0; i < (job.repaired ? 0 : 11); ++i)
    clBuildProgram(job.program, 0, nullptr, "", nullptr, nullptr);
  for (int i = 0; i < 60; ++i) job.launch(20ms);
  job.read(4096);
}

void compile_at_launch(Job& job) {
  for (std::size_t i = 0; i < 400; ++i) {
    const std::size_t group = job.repaired ? 64 : 40 + (i / 10);
    job.launch({16 * group}, {group});
    job.read(1024);
  }
}

void migration(Job& job) {
  const std::array queues{job.queue, job.make_queue(1)};
  for (std::size_t i = 0; i < 300; ++i) {
    job.queue = queues.at(job.repaired ? 0 : i % 2);
    job.launch(1ms);
    job.finish();
  }
}

template <bool ReadsFirst>
void late_flush(Job& job) {
  for (int i = 0; i < 500; ++i) {
    job.launch(1ms);
    if (ReadsFirst) job.read(4096, CL_FALSE);
    if (job.repaired) clFlush(job.queue);
    sleep_for(800us);
    if (!ReadsFirst) job.read(4096, CL_FALSE);
    job.finish();
  }
}

void wait_then_work(Job& job) {
  for (int i = 0; i < 2000; ++i) {
    job.launch(1ms);
    if (job.repaired) {
      clFlush(job.queue);
    } else {
      job.finish();
    }
    sleep_for(1ms);
    job.read(4096, CL_TRUE);
  }
}

/// Only the second has waits that could go.
void two_loops(Job& job) {
  for (int i = 0; i < 200'000; ++i) {
    job.launch(1us);
    if (i < 150'000) {
      job.read(4);
    } else if (!job.repaired || i % 64 == 0) {
      job.finish();
    }
  }
  job.finish();
}

void copy_rows(Job& job) {
  constexpr std::array<std::size_t, 3> origin{};
  constexpr std::array<std::size_t, 3> region{500, 2000, 1};
  if (job.repaired) {
    clEnqueueWriteBufferRect(job.queue, job.data, CL_FALSE, origin.data(), origin.data(),
                             region.data(), 512, 0, 500, 0, job.host.data(), 0, nullptr, nullptr);
  }
  for (std::size_t row = 0; !job.repaired && row < region[1]; ++row)
    job.write(job.data, region[0], 512 * row);
}

void row_copies(Job& job) {
  for (int i = 0; i < 30; ++i) {
    copy_rows(job);
    job.launch(3ms);
    job.read(4096);
  }
}

void element_reads(Job& job) {
  for (int i = 0; i < 50; ++i) {
    job.launch(2ms);
    for (std::size_t at = 0; at < (job.repaired ? 1 : 200); ++at)
      job.read(job.repaired ? 800 : 4, CL_TRUE, 4 * at);
  }
}

/// It has no loop but that of the copies.
void mesh_in_pieces(Job& job) {
  for (int part = 0; part < 10; ++part) copy_rows(job);
  job.launch(20ms);
  job.read(4096);
}

template <std::size_t Layers, bool Changes = false>
void same_upload(Job& job) {
  constexpr std::size_t bytes = 16 * mebibyte / Layers;
  std::array<cl_mem, Layers> weights{};
  for (cl_mem& it : weights) it = job.make_buffer(bytes);
  for (std::size_t i = 0; i < 200; ++i) {
    // Where no glance falls.
    if (Changes) job.host[1000] = static_cast<char>(i);
    for (cl_mem it : weights) {
      if (i == 0 || !job.repaired) job.write(it, bytes);
      job.launch(1ms / Duration::rep{Layers});
    }
    job.read(4096);
  }
}

template <bool Changes>
void copy_at_create(Job& job) {
  cl_mem input = nullptr;
  for (int i = 0; i < 200; ++i) {
    if (Changes) job.host[0] = static_cast<char>(i);
    if (input == nullptr || !job.repaired) {
      if (input != nullptr) clReleaseMemObject(input);
      input = job.make_buffer(mebibyte, job.host.data());
    } else if (Changes) {
      job.write(input, mebibyte);
    }
    job.launch(200us);
    job.read(4096);
  }
}

void buffer_each_pass(Job& job) {
  for (int i = 0; i < 100; ++i) {
    if (!job.repaired) job.use(job.make_buffer(4096));
    job.launch(1ms);
    job.finish();
  }
}

void kernel_each_pass(Job& job) {
  for (int i = 0; i < 2000; ++i) {
    if (!job.repaired) {
      clReleaseKernel(job.kernel);
      job.kernel = job.make_kernel("work");
    }
    job.launch(100us);
    job.finish();
  }
}

void scale_with(Job& job, const Sizes& global, const Sizes& local) {
  job.kernel = job.make_kernel("scale");
  for (int i = 0; i < 100; ++i) {
    job.launch(global, local);
    job.finish();
  }
}

void one_group(Job& job) {
  const std::size_t items = job.repaired ? 65536 : 64;
  constexpr std::size_t group = 64;
  for (int i = 0; i < 50; ++i) {
    clEnqueueNDRangeKernel(job.queue, job.with_trips(50'000), 1, nullptr, &items, &group, 0,
                           nullptr, nullptr);
    job.finish();
  }
}

void user_events(Job& job) {
  for (int i = 0; i < 100; ++i) {
    cl_event ready = clCreateUserEvent(job.context, nullptr);
    job.launch(1ms, ready);
    if (!job.repaired) sleep_for(5ms);
    clSetUserEventStatus(ready, CL_COMPLETE);
    job.finish();
    clReleaseEvent(ready);
  }
}

template <bool WithContext>
void queue_per_read(Job& job) {
  for (int i = 0; i < 500; ++i) {
    if (!job.repaired) {
      clReleaseCommandQueue(job.queue);
      if (WithContext)
        clReleaseContext(
            clCreateContext(nullptr, 1, job.devices.data(), nullptr, nullptr, nullptr));
      job.queue = job.make_queue();
    }
    job.launch(200us);
    job.read(4096);
  }
}

void devices_take_turns(Job& job) {
  const std::array queues{job.queue, job.make_queue(1)};
  const std::array buffers{job.data, job.make_buffer(4096)};
  for (int i = 0; i < 150; ++i) {
    for (std::size_t device = 0; device < queues.size(); ++device) {
      job.queue = queues.at(device);
      job.use(buffers.at(device));
      job.launch(2ms);
      clFlush(job.queue);
      if (!job.repaired) job.finish();
    }
    for (cl_command_queue queue : queues) clFinish(queue);
  }
}

void cold_readback(Job& job) {
  constexpr std::size_t bytes = 16 * mebibyte;
  cl_mem picture = job.make_buffer(bytes, job.host.data());
  for (int i = 0; i < 60; ++i) {
    void* fresh = job.repaired ? nullptr
                               : mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh != nullptr) madvise(fresh, bytes, MADV_NOHUGEPAGE);
    job.launch(1ms);
    clEnqueueReadBuffer(job.queue, picture, CL_TRUE, 0, bytes,
                        job.repaired ? job.host.data() : fresh, 0, nullptr, nullptr);
    if (fresh != nullptr) munmap(fresh, bytes);
  }
}

void narrow_rows(Job& job) {
  constexpr std::array<std::size_t, 3> origin{};
  const std::array<std::size_t, 3> region{job.repaired ? mebibyte : 16,
                                          job.repaired ? 1 : mebibyte / 16, 1};
  for (int i = 0; i < 50; ++i) {
    clEnqueueWriteBufferRect(job.queue, job.data, CL_FALSE, origin.data(), origin.data(),
                             region.data(), 2 * region[0], 0, 0, 0, job.host.data(), 0, nullptr,
                             nullptr);
    job.launch(1ms);
    job.read(4096);
  }
}

void large_pageable(Job& job) {
  constexpr std::size_t bytes = 8 * mebibyte;
  void* memory = job.host.data();
  if (job.repaired) {
    cl_mem pinned = clCreateBuffer(job.context, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, nullptr);
    memory = clEnqueueMapBuffer(job.queue, pinned, CL_TRUE, CL_MAP_READ, 0, bytes, 0, nullptr,
                                nullptr, nullptr);
  }
  for (int i = 0; i < 50; ++i) {
    job.launch(1ms);
    clEnqueueReadBuffer(job.queue, job.data, CL_TRUE, 0, bytes, memory, 0, nullptr, nullptr);
  }
}

void scalar_each_pass(Job& job) {
  for (int i = 1; i <= 3000; ++i) {
    job.launch(100us);
    if (!job.repaired || i % 100 == 0) job.read(4);
  }
}

void two_queues_in_order(Job& job) {
  const std::array queues{job.queue, job.make_queue()};
  cl_event last = nullptr;
  for (std::size_t i = 1; i <= 3000; ++i) {
    job.queue = queues.at(i % 2);
    cl_event before = last;
    job.launch(100us, before, job.repaired ? &last : nullptr);
    if (before != nullptr) clReleaseEvent(before);
    clFlush(job.queue);
    if (!job.repaired || i % 100 == 0) job.finish();
  }
}

}  // namespace

int main(int count, char** words) {
  const std::map<std::string, void (*)(Job&)> jobs{
      {"builds-at-start", builds_at_start},
      {"compile-at-launch", compile_at_launch},
      {"migration", migration},
      {"read-then-work", late_flush<true>},
      {"work-then-read", late_flush<false>},
      {"wait-then-work", wait_then_work},
      {"two-loops", two_loops},
      {"row-copies", row_copies},
      {"element-reads", element_reads},
      {"mesh-in-pieces", mesh_in_pieces},
      {"same-upload", same_upload<1>},
      {"same-weights", same_upload<4>},
      {"nearly-the-same-upload", same_upload<1, true>},
      {"copy-at-create", copy_at_create<true>},
      {"constant-at-create", copy_at_create<false>},
      {"buffer-each-pass", buffer_each_pass},
      {"kernel-each-pass", kernel_each_pass},
      {"prime-size",
       [](Job& job) { scale_with(job, {job.repaired ? 1'000'192U : 1'000'003U}, {}); }},
      {"prime-sides",
       [](Job& job) { scale_with(job, job.repaired ? Sizes{1024, 1024} : Sizes{1009, 1013}, {}); }},
      {"groups-of-one", [](Job& job) { scale_with(job, {mebibyte}, {job.repaired ? 256U : 1U}); }},
      {"one-group", one_group},
      {"user-events", user_events},
      {"queue-per-read", queue_per_read<false>},
      {"context-per-call", queue_per_read<true>},
      {"devices-take-turns", devices_take_turns},
      {"cold-readback", cold_readback},
      {"narrow-rows", narrow_rows},
      {"large-pageable", large_pageable},
      {"scalar-each-pass", scalar_each_pass},
      {"two-queues-in-order", two_queues_in_order}};
  if (count < 2 || !jobs.contains(words[1])) return 2;
  Job job(count > 2);
  const auto begin = Clock::now();
  jobs.at(words[1])(job);
  std::printf("%lld\n",
              static_cast<long long>(std::chrono::nanoseconds(Clock::now() - begin).count()));
}
