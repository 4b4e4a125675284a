#include <cerrno>

#include "rig.hpp"

namespace scenarios {
namespace {

void print_queue(const Rig& rig, const cl_queue_properties* properties) {
  cl_command_queue queue =
      clCreateCommandQueueWithProperties(rig.context, rig.devices[0], properties, nullptr);
  cl_command_queue_properties bits = 0;
  std::array<cl_queue_properties, 8> list{};
  std::size_t size = 0;
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof bits, &bits, nullptr));
  check(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list.data(), &size));
  std::printf("properties %lu, list of %zu: %lu %lu\n", bits, size, list[0], list[1]);

  cl_event event = nullptr;
  cl_ulong stamp = 0;
  Rig::launch(queue, rig.kernel, &event);
  check(clFinish(queue));
  std::printf("profiling %d\n", clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END,
                                                        sizeof stamp, &stamp, nullptr));
}

}  // namespace

/// Prints everything in which a recorder could show.
void print_what_is_visible() {
  const Rig rig;
  print_queue(rig, nullptr);
  for (const cl_queue_properties bits : {0U, 1U, 2U}) {
    print_queue(rig, std::array<cl_queue_properties, 3>{CL_QUEUE_PROPERTIES, bits, 0}.data());
  }

  // A command that is held has no driver thread at work on it, so its count is steady.
  cl_event gate = clCreateUserEvent(rig.context, nullptr);
  cl_event event = nullptr;
  cl_uint references = 0;
  rig.launch(&event, gate);
  check(clGetEventInfo(event, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, nullptr));
  std::printf("references %u\n", references);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(rig.queue));

  cl_int status = 0;
  std::printf("marker without an event %d\n", clEnqueueMarker(rig.queue, nullptr));
  std::printf("no queue %d\n", clEnqueueTask(nullptr, rig.kernel, 0, nullptr, nullptr));
  std::printf("no events %d\n", clWaitForEvents(1, nullptr));
  clCreateCommandQueue(rig.context, rig.devices[0], 1U << 20U, &status);
  std::printf("bad properties %d\n", status);
  errno = EDOM;
  clRetainKernel(rig.kernel);
  std::printf("errno %d\n", errno);
}

}  // namespace scenarios
