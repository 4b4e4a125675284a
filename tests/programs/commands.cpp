#include <CL/cl_ext.h>

#include "rig.hpp"

namespace scenarios {
namespace {

using Triple = std::array<std::size_t, 3>;
constexpr Triple origin{0, 0, 0};

void buffer_commands(const Rig& rig, cl_mem other, std::vector<char>& host) {
  cl_command_queue q = rig.queue;
  constexpr Triple rectangle{16, 4, 1};
  check(clEnqueueWriteBuffer(q, other, CL_FALSE, 0, 100, host.data(), 0, nullptr, nullptr));
  check(clEnqueueCopyBuffer(q, rig.buffer, other, 0, 0, 200, 0, nullptr, nullptr));
  check(clEnqueueFillBuffer(q, other, host.data(), 4, 0, 400, 0, nullptr, nullptr));
  check(clEnqueueWriteBufferRect(q, other, CL_TRUE, origin.data(), origin.data(), rectangle.data(),
                                 0, 0, 0, 0, host.data(), 0, nullptr, nullptr));
  check(clEnqueueCopyBufferRect(q, rig.buffer, other, origin.data(), origin.data(),
                                rectangle.data(), 0, 0, 0, 0, 0, nullptr, nullptr));
  check(clEnqueueReadBufferRect(q, other, CL_TRUE, origin.data(), origin.data(), rectangle.data(),
                                0, 0, 0, 0, host.data(), 0, nullptr, nullptr));
  void* mapped =
      clEnqueueMapBuffer(q, other, CL_TRUE, CL_MAP_READ, 0, 800, 0, nullptr, nullptr, nullptr);
  check(clEnqueueUnmapMemObject(q, other, mapped, 0, nullptr, nullptr));
  check(clEnqueueMigrateMemObjects(q, 1, &other, 0, 0, nullptr, nullptr));
}

void image_commands(const Rig& rig, cl_mem buffer, std::vector<char>& host) {
  cl_command_queue q = rig.queue;
  constexpr Triple pixels{8, 8, 1};
  const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
  std::array<cl_mem, 2> images{};
  for (cl_mem& image : images)
    image = clCreateImage2D(rig.context, 0, &format, 8, 8, 0, nullptr, nullptr);
  check(clEnqueueWriteImage(q, images[0], CL_TRUE, origin.data(), pixels.data(), 0, 0, host.data(),
                            0, nullptr, nullptr));
  check(clEnqueueFillImage(q, images[1], host.data(), origin.data(), pixels.data(), 0, nullptr,
                           nullptr));
  check(clEnqueueCopyImage(q, images[0], images[1], origin.data(), origin.data(), pixels.data(), 0,
                           nullptr, nullptr));
  check(clEnqueueCopyImageToBuffer(q, images[1], buffer, origin.data(), pixels.data(), 0, 0,
                                   nullptr, nullptr));
  check(clEnqueueCopyBufferToImage(q, buffer, images[0], 0, origin.data(), pixels.data(), 0,
                                   nullptr, nullptr));
  check(clEnqueueReadImage(q, images[0], CL_TRUE, origin.data(), pixels.data(), 0, 0, host.data(),
                           0, nullptr, nullptr));
  std::size_t pitch = 0;
  void* mapped = clEnqueueMapImage(q, images[0], CL_TRUE, CL_MAP_READ, origin.data(), pixels.data(),
                                   &pitch, nullptr, 0, nullptr, nullptr, nullptr);
  check(clEnqueueUnmapMemObject(q, images[0], mapped, 0, nullptr, nullptr));
  check(clFinish(q));
  for (cl_mem image : images) check(clReleaseMemObject(image));
}

void svm_commands(const Rig& rig, std::vector<char>& host) {
  cl_command_queue q = rig.queue;
  void* shared = clSVMAlloc(rig.context, CL_MEM_READ_WRITE, 1U << 20U, 0);
  check(clEnqueueSVMMemFill(q, shared, host.data(), 1, 1000, 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(q, CL_TRUE, host.data(), shared, 500, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(q, CL_TRUE, CL_MAP_READ, shared, 250, 0, nullptr, nullptr));
  check(clEnqueueSVMUnmap(q, shared, 0, nullptr, nullptr));
  check(clFinish(q));
  clSVMFree(rig.context, shared);
}

#define EXTENSION(name) \
  reinterpret_cast<decltype(&(name))>(clGetExtensionFunctionAddressForPlatform(rig.platform, #name))

void command_buffer(const Rig& rig) {
  const std::size_t one = 1;
  cl_int status = 0;
  cl_command_buffer_khr recorded =
      EXTENSION(clCreateCommandBufferKHR)(1, &rig.queue, nullptr, &status);
  check(status);
  check(EXTENSION(clCommandNDRangeKernelKHR)(recorded, nullptr, nullptr, rig.kernel, 1, nullptr,
                                             &one, &one, 0, nullptr, nullptr, nullptr));
  check(EXTENSION(clFinalizeCommandBufferKHR)(recorded));
  check(EXTENSION(clEnqueueCommandBufferKHR)(0, nullptr, recorded, 0, nullptr, nullptr));
  check(clFinish(rig.queue));
}

}  // namespace

void every_command() {
  const Rig rig;
  std::vector<char> host(4096);
  cl_mem other = rig.make_buffer(4096);
  buffer_commands(rig, other, host);
  image_commands(rig, other, host);
  svm_commands(rig, host);
  command_buffer(rig);
  cl_event marker = nullptr;
  check(clEnqueueTask(rig.queue, rig.kernel, 0, nullptr, nullptr));
  check(clEnqueueNativeKernel(
      rig.queue, [](void*) {}, nullptr, 0, 0, nullptr, nullptr, 0, nullptr, nullptr));
  check(clEnqueueMarker(rig.queue, &marker));
  check(clEnqueueMarkerWithWaitList(rig.queue, 1, &marker, nullptr));
  check(clEnqueueBarrier(rig.queue));
  check(clEnqueueBarrierWithWaitList(rig.queue, 0, nullptr, nullptr));
  std::printf("%u\n", Rig::count_in(rig.queue, rig.buffer));
}

void polling() {
  const Rig rig;
  std::uint64_t polls = 0;
  for (int i = 0; i < 200; ++i) {
    cl_event event = nullptr;
    rig.launch(&event);
    check(clFlush(rig.queue));
    cl_int status = CL_QUEUED;
    for (int more = 1000; more > 0; more -= status == CL_COMPLETE ? 1 : 0, ++polls) {
      check(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                           nullptr));
    }
    if (i < 199) check(clReleaseEvent(event));
  }
  std::printf("%lu\n", polls);
}

}  // namespace scenarios
