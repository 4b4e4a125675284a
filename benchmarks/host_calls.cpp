// Prints the nanoseconds that one trivial OpenCL call takes. Two functions take turns, so that a
// recorder cannot fold them, and pauses let its collector keep up. With an argument, it times marks
// instead.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <thread>
#include <vector>

#include "clgap/mark.h"

int main(int argc, char** /*argv*/) {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  if (clGetPlatformIDs(1, &platform, nullptr) != 0 ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != 0) {
    std::cerr << "host_calls: the first platform has no device\n";
    return 1;
  }
  constexpr int calls = 20'000;
  std::vector<double> times_ns(51);
  for (double& time_ns : times_ns) {
    const auto begin = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; i += 2) {
      if (argc > 1) {
        clgap_mark_begin("parse");
        clgap_mark_end();
      } else {
        clRetainDevice(device);
        clReleaseDevice(device);
      }
    }
    time_ns = static_cast<double>((std::chrono::steady_clock::now() - begin).count()) / calls;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  std::ranges::sort(times_ns);
  std::cout << times_ns[times_ns.size() / 2] << '\n';
}
