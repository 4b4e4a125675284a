#include <atomic>
#include <chrono>
#include <thread>

#include "rig.hpp"

namespace scenarios {
namespace {

using namespace std::chrono_literals;

/// Ten times: `enqueue` holds its commands with two user events, and the host sleeps for 50 ms
/// before it sets the first.
void sleep_while_held(cl_command_queue_properties properties, auto enqueue) {
  const Rig rig;
  cl_command_queue queue = rig.make_queue(properties);
  for (int i = 0; i < 10; ++i) {
    const std::array gates{clCreateUserEvent(rig.context, nullptr),
                           clCreateUserEvent(rig.context, nullptr)};
    enqueue(rig, queue, gates);
    check(clSetUserEventStatus(gates[1], CL_COMPLETE));
    Rig::launch(queue, rig.kernel);
    check(clFlush(queue));
    std::this_thread::sleep_for(50ms);
    check(clSetUserEventStatus(gates[0], CL_COMPLETE));
    check(clFinish(queue));
  }
}

}  // namespace

void hold_by_a_barrier() {
  sleep_while_held(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE,
                   [](const Rig& /*rig*/, cl_command_queue queue, const auto& gates) {
                     check(clEnqueueBarrierWithWaitList(queue, 1, gates.data(), nullptr));
                   });
}

void hold_by_two_events() {
  sleep_while_held(0, [](const Rig& rig, cl_command_queue queue, const auto& gates) {
    const std::size_t one = 1;
    check(clEnqueueNDRangeKernel(queue, rig.kernel, 1, nullptr, &one, &one, 2, gates.data(),
                                 nullptr));
  });
}

/// Releases everything while a command still runs, and then makes no further call.
void wait_for_the_contexts_end() {
  static std::atomic<bool> released = false;
  static std::atomic<bool> gone = false;
  const Rig rig;
  cl_context context = clCreateContext(nullptr, 1, rig.devices.data(), nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, rig.devices[0], 0, nullptr);
  check(clSetContextDestructorCallback(
      context, [](cl_context /*context*/, void* /*data*/) { gone = true; }, nullptr));
  check(clEnqueueNativeKernel(
      queue, [](void* /*arguments*/) { released.wait(false); }, nullptr, 0, 0, nullptr, nullptr, 0,
      nullptr, nullptr));
  check(clFlush(queue));
  check(clReleaseCommandQueue(queue));
  check(clReleaseContext(context));
  released = true;
  released.notify_all();
  for (int i = 0; i < 2000 && !gone; ++i) std::this_thread::sleep_for(10ms);
  std::puts(gone ? "gone" : "still there");
}

}  // namespace scenarios
