// The yardstick for `clgap floor`: the median QUEUED to START of an empty kernel, in nanoseconds,
// from a plain loop on the C API that shares no code with clgap.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <iostream>
#include <vector>

namespace {

cl_device_id first_gpu_else_any() {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  cl_device_id device = nullptr;
  for (const cl_device_type type :
       std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id platform : platforms) {
      if (platform != nullptr && device == nullptr)
        clGetDeviceIDs(platform, type, 1, &device, nullptr);
    }
  }
  return device;
}

}  // namespace

int main() {
  cl_device_id device = first_gpu_else_any();
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue =
      clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  const char* source = "kernel void nothing() {}";
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, "nothing", nullptr);

  std::vector<cl_ulong> latencies(20'000);
  for (cl_ulong& latency : latencies) {
    const std::size_t one = 1;
    cl_event event = nullptr;
    cl_ulong queued = 0;
    cl_ulong start = 0;
    if (clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, &event) != 0 ||
        clFinish(queue) != 0 ||
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_QUEUED, 8, &queued, nullptr) != 0 ||
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, 8, &start, nullptr) != 0) {
      std::cerr << "plain_launch: OpenCL failed; see `clgap devices`\n";
      return 1;
    }
    clReleaseEvent(event);
    latency = start - queued;
  }
  std::ranges::sort(latencies);
  std::cout << latencies[latencies.size() / 2] << '\n';
}
