#include <sys/mman.h>

#include <array>
#include <atomic>
#include <thread>

#include "steps.hpp"

namespace random_programs {
namespace {

bool is_lazy(const World& world) {
  return std::string_view(world.ask_device<std::array<char, 256>>(CL_DEVICE_NAME).data()) == "Lazy";
}

/// After a real wait, the booster is free to put off the next.
Queue& idle_queue(World& world, Dice& dice) {
  for (Queue& queue : world.queues) world.finish(queue);
  Queue& queue = dice.among(world.queues);
  world.finish(queue);
  return queue;
}

/// The driver takes host memory of an array's size, perhaps where one has just been freed.
void borrow_host_memory(World& world, Dice& dice) {
  const bool at_once = dice.one_in(2);
  cl_mem buffer = clCreateBuffer(world.context, at_once ? CL_MEM_ALLOC_HOST_PTR : CL_MEM_READ_WRITE,
                                 World::bytes, nullptr, nullptr);
  if (!at_once) {
    Queue& queue = idle_queue(world, dice);
    void* const view = clEnqueueMapBuffer(queue.handle, buffer, CL_TRUE, CL_MAP_WRITE, 0,
                                          World::bytes, 0, nullptr, nullptr, nullptr);
    world.check(clEnqueueUnmapMemObject(queue.handle, buffer, view, 0, nullptr, nullptr));
    world.finish(queue);
  }
  world.check(clReleaseMemObject(buffer));
}

void renew_array(World& world, Dice& dice) {
  Array& array = dice.among(world.arrays);
  world.await(dice, array.last);
  const bool renewed = array.memory.renew(dice.below(1000), [&] {
    if (dice.one_in(2)) borrow_host_memory(world, dice);
  });
  world.check(renewed ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
  refill(world, array.memory.data());
}

void fork_and_write(World& world, Dice& dice) {
  idle_queue(world, dice);
  fork_briefly();
  for (Array& array : world.arrays) refill(world, array.memory.data());
}

void renew_buffer(World& world, Dice& dice) {
  Buffer& buffer = dice.among(world.buffers);
  // A buffer may be released while commands use it, but its host memory may not be freed.
  if (buffer.own_memory) idle_queue(world, dice);
  world.unmake(buffer);
  world.make(dice, buffer);
}

void renew_queue(World& world, Dice& dice) {
  Queue& queue = idle_queue(world, dice);
  world.check(clReleaseCommandQueue(queue.handle));
  world.make(dice, queue);
}

void use_callback(World& world, Dice& dice) {
  Buffer& buffer = dice.among(world.buffers);
  Command& command = world.launch(dice, idle_queue(world, dice), world.mix, buffer, buffer, true);
  static std::atomic<bool> called;
  called = false;
  world.check(
      clSetEventCallback(command.event, CL_COMPLETE, [](auto...) { called = true; }, nullptr));
  world.await(dice, &command);
  while (!called && !is_lazy(world)) std::this_thread::yield();
  world.see(called ? 1U : 0U);
}

/// A write is held until its memory is filled, and meanwhile a kernel is waited for.
void use_user_event(World& world, Dice& dice) {
  Queue& queue = idle_queue(world, dice);
  Buffer& buffer = dice.among(world.buffers);
  const std::span data = dice.among(world.arrays).memory.data();
  cl_event gate = clCreateUserEvent(world.context, nullptr);
  world.check(clEnqueueWriteBuffer(queue.handle, buffer.handle, CL_FALSE, 0, data.size(),
                                   data.data(), 1, &gate, nullptr));
  world.check(clSetUserEventStatus(gate, CL_COMPLETE));
  world.finish(queue);
  clReleaseEvent(gate);
}

void use_shared_memory(World& world, Dice& dice) {
  if ((world.ask_device<cl_device_svm_capabilities>(CL_DEVICE_SVM_CAPABILITIES) &
       CL_DEVICE_SVM_FINE_GRAIN_BUFFER) == 0)
    return;
  auto* const word = static_cast<cl_uint*>(clSVMAlloc(
      world.context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(cl_uint), 0));
  Queue& queue = idle_queue(world, dice);
  constexpr std::size_t one = 1;
  *word = 7;
  clSetKernelArgSVMPointer(world.mix, 0, word);
  clSetKernelArg(world.mix, 1, sizeof world.iteration, &world.iteration);
  clSetKernelArg(world.mix, 2, sizeof(void*), static_cast<void*>(&world.buffers[0].handle));
  world.check(clEnqueueNDRangeKernel(queue.handle, world.mix, 1, nullptr, &one, nullptr, 0, nullptr,
                                     nullptr));
  world.finish(queue);
  world.see(*word);
  clSVMFree(world.context, word);
}

void use_extension(World& world, Dice& dice) {
  const auto peek = reinterpret_cast<cl_uint (*)(cl_mem)>(
      clGetExtensionFunctionAddressForPlatform(world.platform, "clPeekBufferLAZY"));
  if (peek == nullptr) return;
  Buffer& buffer = dice.among(world.buffers);
  world.await(dice, &world.launch(dice, idle_queue(world, dice), world.mix, buffer, buffer));
  world.see(peek(buffer.handle));
}

/// The driver must refuse it without touching the memory.
void copy_past_the_end(World& world, Dice& dice) {
  constexpr std::size_t bytes = 4096;
  void* const forbidden = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  world.see(static_cast<std::uint32_t>(
      clEnqueueWriteBuffer(idle_queue(world, dice).handle, world.buffers[0].handle, CL_TRUE,
                           World::bytes - 64, bytes, forbidden, 0, nullptr, nullptr)));
  munmap(forbidden, bytes);
}

/// The program must hear of it before it takes a result for good. Then it ends.
void launch_and_fail(World& world, Dice& dice) {
  Queue& queue = idle_queue(world, dice);
  Buffer& buffer = dice.among(world.buffers);
  const Command& command = world.launch(dice, queue, world.fail, buffer, buffer, true);
  const cl_int waited =
      dice.one_in(2) ? clFinish(queue.handle) : clWaitForEvents(1, &command.event);
  cl_uint word = 0;
  const cl_int read = clEnqueueReadBuffer(queue.handle, buffer.handle, CL_TRUE, 0, sizeof word,
                                          &word, 0, nullptr, nullptr);
  world.see(waited != CL_SUCCESS || read != CL_SUCCESS ? 1U : 0U);
  world.has_ended = true;
}

/// Several threads copy and wait at once, each with a queue and an array of its own.
void crowd(World& world, Dice& /*dice*/) {
  std::array<std::uint64_t, 3> sums{};
  const auto work = [&world](std::uint64_t* sum) {
    cl_command_queue queue = clCreateCommandQueue(world.context, world.device, 0, nullptr);
    cl_mem buffer =
        clCreateBuffer(world.context, CL_MEM_READ_WRITE, World::bytes, nullptr, nullptr);
    HostArray array(HostArray::Kind::mapping);
    for (unsigned char i = 1; i < 12; ++i) {
      if (i % 4 == 0) array.renew(0);
      array.data()[0] = i;
      clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, World::bytes, array.data().data(), 0, nullptr,
                           nullptr);
      array.data()[0] = 0;
      clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, World::bytes, array.data().data(), 0, nullptr,
                          nullptr);
      *sum = (*sum * 31) + array.data()[0];
    }
    clReleaseMemObject(buffer);
    clReleaseCommandQueue(queue);
  };
  {
    std::vector<std::jthread> threads;
    threads.reserve(sums.size());
    for (std::uint64_t& sum : sums) threads.emplace_back(work, &sum);
  }
  for (const std::uint64_t sum : sums) world.see(sum);
}

}  // namespace

Step rare_step(Dice& dice) {
  // Most of these make fixes stand aside for good.
  constexpr std::array<Step, 6> drastic{use_callback,  use_user_event,  use_shared_memory,
                                        use_extension, launch_and_fail, crowd};
  constexpr std::array<Step, 8> mild{renew_array,    renew_array,  renew_array, renew_array,
                                     fork_and_write, renew_buffer, renew_queue, copy_past_the_end};
  return dice.one_in(12) ? dice.among(drastic) : dice.among(mild);
}

}  // namespace random_programs
