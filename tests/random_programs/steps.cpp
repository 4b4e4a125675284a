#include "steps.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <thread>

namespace random_programs {
namespace {

constexpr std::array<std::size_t, 3> origin{};

std::size_t copy_size(Dice& dice) {
  constexpr std::array<std::size_t, 4> sizes{64, World::bytes / 2, World::bytes, World::bytes};
  return dice.among(sizes);
}

Command& send(World& world, Dice& dice, Queue& queue, Array& array, cl_bool blocking) {
  Buffer& buffer = dice.among(world.buffers);
  const std::size_t size = copy_size(dice);
  const bool as_rectangle = dice.one_in(4);
  if (Dice own(world.iteration); world.is_nvidia) world.await(own, array.last_read);
  return world.enqueue(dice, queue, {&array, &buffer}, [&](auto handle, auto... rest) {
    const void* const host = array.memory.data().data();
    const std::array<std::size_t, 3> region{size / 2, 2, 1};
    return as_rectangle
               ? clEnqueueWriteBufferRect(handle, buffer.handle, blocking, origin.data(),
                                          origin.data(), region.data(), 0, 0, 0, 0, host, rest...)
               : clEnqueueWriteBuffer(handle, buffer.handle, blocking, 0, size, host, rest...);
  });
}

Command& fetch(World& world, Dice& dice, Queue& queue, Array& array, cl_bool blocking) {
  Buffer& buffer = dice.among(world.buffers);
  const std::size_t size = copy_size(dice);
  const bool as_rectangle = dice.one_in(6);
  array.last_read = &world.enqueue(dice, queue, {&array, &buffer}, [&](auto handle, auto... rest) {
    void* const host = array.memory.data().data();
    const std::array<std::size_t, 3> region{size / 2, 2, 1};
    return as_rectangle
               ? clEnqueueReadBufferRect(handle, buffer.handle, blocking, origin.data(),
                                         origin.data(), region.data(), 0, 0, 0, 0, host, rest...)
               : clEnqueueReadBuffer(handle, buffer.handle, blocking, 0, size, host, rest...);
  });
  return *array.last_read;
}

void upload(World& world, Dice& dice) {
  Array& array = dice.among(world.arrays);
  const cl_bool blocking = dice.one_in(2) ? CL_TRUE : CL_FALSE;
  if (!dice.one_in(4)) {
    world.await(dice, array.last);
    refill(world, array.memory.data());
  }
  Command& command = send(world, dice, dice.among(world.queues), array, blocking);
  if (blocking == CL_TRUE) array.last = nullptr;
  if (dice.one_in(2)) world.await(dice, &command);
}

/// OpenCL forbids it, but it works on NVIDIA's driver.
void upload_and_reuse(World& world, Dice& dice) {
  if (!world.is_nvidia) return upload(world, dice);
  Array& array = dice.among(world.arrays);
  Buffer& buffer = dice.among(world.buffers);
  world.await(dice, array.last);
  world.enqueue(dice, dice.among(world.queues), {&buffer}, [&](auto handle, auto... rest) {
    return clEnqueueWriteBuffer(handle, buffer.handle, CL_FALSE, 0, World::bytes / 2,
                                array.memory.data().data(), rest...);
  });
  refill(world, array.memory.data());
}

void download(World& world, Dice& dice) {
  Array& array = dice.among(world.arrays);
  Queue& queue = dice.among(world.queues);
  const cl_bool blocking = dice.one_in(2) ? CL_TRUE : CL_FALSE;
  Command& command = fetch(world, dice, queue, array, blocking);
  if (blocking == CL_TRUE) world.note_done(command);
  if (dice.one_in(3)) return;
  // Now and then the result goes straight back up, against what the loop has shown so far.
  if (Dice own(world.iteration); world.iteration > 20 && own.one_in(3))
    send(world, own, queue, array, CL_FALSE);
  world.await(dice, array.last);
  world.see(array.memory.data());
}

void compute(World& world, Dice& dice) {
  Buffer& target = dice.among(world.buffers);
  Buffer& source = dice.among(world.buffers);
  Command& command = world.launch(dice, dice.among(world.queues), world.mix, target, source);
  if (dice.one_in(4)) return;
  world.await(dice, &command);
  if (target.view != nullptr) world.see({target.view, World::bytes / 2});
}

void print(World& world, Dice& dice) {
  Buffer& buffer = dice.among(world.buffers);
  Queue& queue = dice.among(world.queues);
  world.launch(dice, queue, world.say, buffer, buffer);
  world.finish(queue);
  std::fflush(stdout);
  world.see(static_cast<std::uint64_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR)));
}

void copy_on_device(World& world, Dice& dice) {
  Buffer& from = dice.among(world.buffers);
  Buffer& to = dice.among(world.buffers);
  Command& command =
      world.enqueue(dice, dice.among(world.queues), {&from, &to}, [&](auto queue, auto... rest) {
        return clEnqueueCopyBuffer(queue, from.handle, to.handle, World::bytes / 2, 0,
                                   World::bytes / 2, rest...);
      });
  world.await(dice, &command);
  if (to.view != nullptr) world.see({to.view, World::bytes / 2});
}

/// It may also send the mapped memory to another buffer.
void look_through_map(World& world, Dice& dice) {
  Buffer& buffer = dice.among(world.buffers);
  Buffer& other = dice.among(world.buffers);
  Queue& queue = dice.among(world.queues);
  unsigned char* view = nullptr;
  world.note_done(world.enqueue(dice, queue, {&buffer}, [&](auto handle, auto... rest) {
    cl_int status = CL_SUCCESS;
    view = static_cast<unsigned char*>(clEnqueueMapBuffer(
        handle, buffer.handle, CL_TRUE, CL_MAP_READ, 0, World::bytes, rest..., &status));
    return status;
  }));
  world.see({view, World::bytes});
  if (dice.one_in(2) && &other != &buffer) {
    world.enqueue(dice, queue, {&other}, [&](auto handle, auto... rest) {
      return clEnqueueWriteBuffer(handle, other.handle, CL_TRUE, 0, World::bytes, view, rest...);
    });
  }
  world.enqueue(dice, queue, {&buffer}, [&](auto handle, auto... rest) {
    return clEnqueueUnmapMemObject(handle, buffer.handle, view, rest...);
  });
}

void ask_event(World& world, Dice& dice) {
  Buffer& buffer = dice.among(world.buffers);
  Command& command = world.launch(dice, dice.among(world.queues), world.mix, buffer, buffer, true);
  world.await(dice, &command);
  cl_int status = CL_QUEUED;
  clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  world.check(status);
}

/// A marker stands for a command of any queue, and so does a wait for that marker.
void wait_through_marker(World& world, Dice& dice) {
  Array& array = dice.among(world.arrays);
  if (dice.one_in(2)) fetch(world, dice, dice.among(world.queues), array, CL_FALSE);
  if (dice.one_in(2)) world.finish(dice.among(world.queues));
  world.await(
      dice, &world.enqueue(dice, dice.among(world.queues), {&array}, clEnqueueMarkerWithWaitList));
  world.see(array.memory.data());
}

void finish_one(World& world, Dice& dice) { world.finish(dice.among(world.queues)); }

void compute_on_thread(World& world, Dice& dice) {
  std::thread([&] { compute(world, dice); }).join();
}

}  // namespace

void refill(World& world, std::span<unsigned char> data) {
  std::memset(data.data(), static_cast<int>(world.digest % 251), data.size());
  world.see(world.iteration);
}

Step usual_step(Dice& dice) {
  constexpr std::array<Step, 18> steps{upload,
                                       upload,
                                       upload_and_reuse,
                                       download,
                                       download,
                                       download,
                                       compute,
                                       compute,
                                       compute,
                                       compute,
                                       print,
                                       copy_on_device,
                                       look_through_map,
                                       ask_event,
                                       wait_through_marker,
                                       wait_through_marker,
                                       finish_one,
                                       compute_on_thread};
  return dice.among(steps);
}

}  // namespace random_programs
