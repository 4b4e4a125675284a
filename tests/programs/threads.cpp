#include <atomic>
#include <thread>

#include "rig.hpp"

namespace scenarios {
namespace {

struct Chain {
  const Rig* rig;
  std::atomic<int> left;
};

void launch_next(cl_event /*ended*/, cl_int /*status*/, void* data) {
  auto* chain = static_cast<Chain*>(data);
  if (--chain->left < 0) return;
  cl_event event = nullptr;
  chain->rig->launch(&event);
  check(clFlush(chain->rig->queue));
  check(clSetEventCallback(event, CL_COMPLETE, launch_next, chain));
  check(clReleaseEvent(event));
}

}  // namespace

/// 16 threads launch 500 times each. Half have queues of their own, some out of order, on all
/// devices in turn; the others share one.
void many_threads() {
  const Rig rig;
  std::atomic<cl_uint> total = 0;
  std::vector<std::jthread> threads;
  threads.reserve(16);
  for (std::size_t t = 0; t < 16; ++t) {
    threads.emplace_back([&rig, &total, t] {
      const cl_command_queue_properties order =
          t % 4 == 0 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0;
      cl_command_queue queue = t < 8 ? rig.make_queue(order, t % rig.devices.size()) : rig.queue;
      cl_mem buffer = rig.make_buffer(4);
      cl_kernel kernel = rig.make_kernel(buffer);
      for (int i = 1; i <= 500; ++i) {
        cl_event event = nullptr;
        Rig::launch(queue, kernel, i % 10 == 0 ? &event : nullptr);
        if (event == nullptr) continue;
        check(clWaitForEvents(1, &event));
        check(clReleaseEvent(event));
      }
      check(clFinish(queue));
      total += Rig::count_in(queue, buffer);
    });
  }
  threads.clear();
  std::printf("%u\n", total.load());
}

/// Each of 300 launches is enqueued by the callback of the one before.
void enqueue_from_callbacks() {
  const Rig rig;
  Chain chain{&rig, 300};
  launch_next(nullptr, CL_COMPLETE, &chain);
  while (chain.left >= 0) std::this_thread::yield();
  std::printf("%u\n", Rig::count_in(rig.queue, rig.buffer));
}

/// One command of an out-of-order queue never starts, while 20,000 others pass it.
void leave_a_user_event_unset() {
  const Rig rig;
  cl_command_queue queue = rig.make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Rig::launch(queue, rig.make_kernel(rig.make_buffer(4)), nullptr,
              clCreateUserEvent(rig.context, nullptr));
  for (int i = 0; i < 20'000; ++i) {
    cl_event event = nullptr;
    Rig::launch(queue, rig.kernel, &event);
    check(clWaitForEvents(1, &event));
    check(clReleaseEvent(event));
  }
  std::printf("%u\n", Rig::count_in(rig.queue, rig.buffer));
}

}  // namespace scenarios
