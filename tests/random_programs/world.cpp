#include "world.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>

namespace random_programs {

World::World(Dice& dice) {
  std::array<cl_platform_id, 8> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (const cl_device_type type :
       std::array<cl_device_type, 2>{CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL}) {
    for (cl_platform_id it : platforms) {
      if (it != nullptr && device == nullptr &&
          clGetDeviceIDs(it, type, 1, &device, nullptr) == CL_SUCCESS)
        platform = it;
    }
  }
  std::array<char, 256> name{};
  clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
  is_nvidia = std::string_view(name.data()) == "NVIDIA CUDA";
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  if (context == nullptr) std::abort();
  constexpr const char* silent = R"(
      #define BODY { size_t i = get_global_id(0); x[i] = x[i] * 3 + y[i] + n; }
      kernel void mix_in(global uint* x, uint n, global uint* y) BODY
      kernel void fail(global uint* x, uint n, global uint* y) BODY)";
  mix = build(silent, "mix_in");
  fail = build(silent, "fail");
  say =
      build(R"(kernel void say(global uint* x, uint n, global uint* y) { printf("%u\n", x[0]); })",
            "say");
  for (std::size_t i = dice.one_in(2) ? 1 : 2 + dice.below(2); i > 0; --i)
    make(dice, queues.emplace_back());
  for (std::size_t i = 1 + dice.below(3); i > 0; --i) make(dice, buffers.emplace_back());
  using enum HostArray::Kind;
  constexpr std::array kinds{heap, mapping, mapping, mapping, shared_file};
  for (std::size_t i = 1 + dice.below(3); i > 0; --i) arrays.emplace_back(dice.among(kinds));
}

cl_kernel World::build(const char* source, const char* name) const {
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  cl_kernel kernel = clCreateKernel(program, name, nullptr);
  clReleaseProgram(program);
  return kernel;
}

void World::make(Dice& dice, Queue& queue) const {
  queue.in_order = !dice.one_in(6);
  queue.handle = clCreateCommandQueue(
      context, device, queue.in_order ? 0 : CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr);
}

void World::make(Dice& dice, Buffer& buffer) {
  const bool shares_memory = ask_device<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY) != CL_FALSE;
  const std::size_t kind = dice.below(8);
  std::vector<unsigned char> zeros(bytes);
  if (kind == 0) {
    buffer.own_memory = std::make_unique<HostArray>(HostArray::Kind::mapping);
    // A fork would part the program from pages that its own map has pinned.
    madvise(buffer.own_memory->data().data(), bytes, MADV_DONTFORK);
    buffer.handle = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, bytes,
                                   buffer.own_memory->data().data(), nullptr);
    if (shares_memory) buffer.view = buffer.own_memory->data().data();
  } else {
    buffer.handle =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | (kind == 1 ? CL_MEM_ALLOC_HOST_PTR : 0),
                       bytes, zeros.data(), nullptr);
  }
  if (const cl_buffer_region half{0, bytes / 2}; dice.one_in(5))
    buffer.part = clCreateSubBuffer(buffer.handle, 0, CL_BUFFER_CREATE_TYPE_REGION, &half, nullptr);
  if (kind != 1 || !shares_memory) return;
  // Where the device has no memory of its own, programs keep such a pointer after the unmap.
  cl_mem mapped = buffer.part != nullptr ? buffer.part : buffer.handle;
  cl_command_queue queue = queues[0].handle;
  void* const view = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_READ, 0, bytes / 2, 0,
                                        nullptr, nullptr, nullptr);
  check(clEnqueueUnmapMemObject(queue, mapped, view, 0, nullptr, nullptr));
  finish(queues[0]);
  buffer.view = static_cast<unsigned char*>(view);
}

void World::unmake(Buffer& buffer) {
  if (buffer.part != nullptr) check(clReleaseMemObject(buffer.part));
  check(clReleaseMemObject(buffer.handle));
  buffer = {};
}

void World::end(bool tidily) {
  for (Queue& queue : queues) clFlush(queue.handle);
  for (Queue& queue : queues) clFinish(queue.handle);
  for (Array& array : arrays) see(array.memory.data());
  if (!tidily) return;
  for (const Command& it : commands_) {
    if (it.event != nullptr) clReleaseEvent(it.event);
  }
  for (Buffer& buffer : buffers) unmake(buffer);
  for (cl_kernel kernel : {mix, say, fail}) clReleaseKernel(kernel);
  for (Queue& queue : queues) clReleaseCommandQueue(queue.handle);
  clReleaseContext(context);
}

void World::see(std::uint64_t value, Place place) {
  digest = (digest ^ value) * 0x100000001b3U + (digest >> 29U);
  if (prints_trail)
    std::fprintf(stderr, "%u %s:%u %" PRIx64 "\n", iteration, place.file_name(), place.line(),
                 value);
}

void World::see(std::span<const unsigned char> content, Place place) {
  for (std::size_t at = 0; at + 8 <= content.size(); at += 504) {
    std::uint64_t word = 0;
    std::memcpy(&word, &content[at], sizeof word);
    see(word, place);
  }
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of commands.
void World::note_done(Command& command) {
  if (std::exchange(command.is_done, true)) return;
  std::erase(command.queue->open, &command);
  for (Command* earlier : command.after) note_done(*earlier);
}

void World::finish(Queue& queue) {
  check(clFinish(queue.handle));
  while (!queue.open.empty()) note_done(*queue.open.front());
}

void World::await(Dice& dice, Command* command) {
  const std::size_t way = dice.below(4);
  if (command == nullptr || command->is_done) return;
  for (Queue& queue : queues) {
    for (Command* later : queue.open) {
      if (way == 0 && std::ranges::count(later->after, command) > 0) command = later;
    }
  }
  if (way == 1 || command->event == nullptr) return finish(*command->queue);
  check(clWaitForEvents(1, &command->event));
  note_done(*command);
}

Command& World::enqueue(Dice& dice, Queue& queue, const std::vector<Resource*>& uses,
                        const Enqueue& call, bool needs_event) {
  Command command{&queue};
  std::vector<cl_event> events;
  for (const Resource* use : uses) {
    Command* const last = use->last;
    Dice own(dice.below(1000));
    if (last == nullptr || last->is_done || (last->queue == &queue && queue.in_order)) continue;
    if (last->event == nullptr || own.one_in(2)) {
      await(own, last);
      continue;
    }
    check(clFlush(last->queue->handle));
    events.push_back(last->event);
    command.after.push_back(last);
  }
  if (queue.in_order && !queue.open.empty()) command.after.push_back(queue.open.back());
  const bool has_event = !dice.one_in(3) || needs_event;
  check(call(queue.handle, static_cast<cl_uint>(events.size()),
             events.empty() ? nullptr : events.data(), has_event ? &command.event : nullptr));
  Command& added = commands_.emplace_back(command);
  queue.open.push_back(&added);
  for (Resource* use : uses) use->last = &added;
  return added;
}

Command& World::launch(Dice& dice, Queue& queue, cl_kernel kernel, Buffer& target, Buffer& source,
                       bool needs_event) {
  const bool in_part = dice.one_in(2) && target.part != nullptr && &target != &source;
  const std::size_t items = kernel == say ? 1 : bytes / 2 / sizeof(cl_uint);
  const auto call = [&](cl_command_queue handle, cl_uint count, const cl_event* after,
                        cl_event* event) {
    clSetKernelArg(kernel, 0, sizeof(void*),
                   static_cast<void*>(in_part ? &target.part : &target.handle));
    clSetKernelArg(kernel, 1, sizeof iteration, &iteration);
    clSetKernelArg(kernel, 2, sizeof(void*), static_cast<void*>(&source.handle));
    return clEnqueueNDRangeKernel(handle, kernel, 1, nullptr, &items, nullptr, count, after, event);
  };
  return enqueue(dice, queue, {&target, &source}, call, needs_event);
}

}  // namespace random_programs
