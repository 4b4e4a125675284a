#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "device.hpp"

namespace lazy {
namespace {

bool lies_in(Bytes part, Bytes whole) {
  return whole.data() <= part.data() && std::to_address(part.end()) <= std::to_address(whole.end());
}

void move_bytes(Bytes device, Bytes host, bool writes, const HeldPages* pages) {
  if (pages == nullptr) {
    std::memmove(writes ? device.data() : host.data(), writes ? host.data() : device.data(),
                 host.size());
  } else if (writes) {
    std::ranges::copy(pages->load(host), device.begin());
  } else {
    pages->store(host, device);
  }
}

/// How to copy is chosen now, by the address alone.
cl_int transfer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, std::size_t offset,
                Bytes host, bool writes, std::span<const cl_event> after, cl_event* event) {
  if (offset + host.size() > buffer->bytes.size()) return CL_INVALID_VALUE;
  const auto turn = take_turn();
  std::weak_ptr<Storage> pin;
  for (const std::weak_ptr<Storage>& mapped : mapped_storage()) {
    if (!overlap(mapped.lock()->bytes, host)) continue;
    if (!lies_in(host, mapped.lock()->bytes)) return CL_INVALID_VALUE;
    pin = mapped;
  }
  const bool pinned = !pin.expired();
  tally().pinned_copies += pinned && pin.lock()->pages ? 1U : 0U;
  std::shared_ptr<std::vector<unsigned char>> taken;
  if (is_scripted("nvidia") && writes && !pinned && host.size() <= 64U << 10U) {
    taken = std::make_shared<std::vector<unsigned char>>(host.begin(), host.end());
    host = *taken;
  }
  const auto effect = [held = hold(buffer), offset, host, writes, pinned, pin, taken] {
    if (pinned && pin.expired()) fail("a copy's memory was unpinned under it");
    move_bytes(held->bytes.subspan(offset, host.size()), host, writes,
               pinned ? pin.lock()->pages.get() : nullptr);
  };
  const auto length_ns = static_cast<std::int64_t>(
      host.size() / (pinned ? pinned_bytes_per_ns : pageable_bytes_per_ns));
  return enqueue(queue, {.effect = effect, .length_ns = length_ns}, after, event,
                 blocking != CL_FALSE);
}

Bytes bytes_at(const void* start, std::size_t size) {
  return {static_cast<unsigned char*>(const_cast<void*>(start)), size};
}

void* map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags /*flags*/,
                 std::size_t offset, std::size_t /*size*/, cl_uint count, const cl_event* after,
                 cl_event* event, cl_int* status) {
  const auto turn = take_turn();
  enqueue(queue, {}, {after, count}, event, blocking != CL_FALSE);
  if (Storage& storage = *buffer->storage; !std::exchange(storage.is_mapped, true)) {
    require_unpinned(storage.bytes);
    if (storage.own.empty()) storage.pages = std::make_shared<HeldPages>(storage.bytes);
    mapped_storage().emplace_back(buffer->storage);
    spin(pinning_ns);
  }
  if (status != nullptr) *status = CL_SUCCESS;
  return &buffer->bytes[offset];
}

/// The kernels of the tests' programs, by name. The second argument is a number, which a single
/// work-item takes as its length in nanoseconds.
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint /*dimensions*/,
              const std::size_t* /*offset*/, const std::size_t* global,
              const std::size_t* /*local*/, cl_uint count, const cl_event* after, cl_event* event) {
  const auto buffer = [kernel](cl_uint index) {
    const auto given = kernel->arguments.find(index);
    return given == kernel->arguments.end() ? nullptr : hold(std::bit_cast<cl_mem>(given->second));
  };
  const auto number = static_cast<std::uint32_t>(kernel->arguments.at(1));
  const auto effect = [name = kernel->name, first = buffer(0), second = buffer(2), number,
                       shared = kernel->shared_memory, items = *global] {
    auto* const x = reinterpret_cast<std::uint32_t*>(first ? first->bytes.data() : shared);
    if (name == "say") {
      const std::string line = std::to_string(x[0]) + "\n";
      if (write(STDOUT_FILENO, line.data(), line.size()) < 0) fail("cannot print");
      return;
    }
    const auto* const y = second ? reinterpret_cast<std::uint32_t*>(second->bytes.data()) : x;
    for (std::size_t i = 0; i < items; ++i) x[i] = (x[i] * 3) + y[i] + number;
    if (name == "kernel2") x[1] = x[0];
  };
  return enqueue(queue,
                 {.effect = effect,
                  .length_ns = global[0] == 1 && kernel->name != "say" ? number : 10'000,
                  .fails = kernel->name == "fail"},
                 {after, count}, event);
}

cl_int set_event_callback(cl_event event, cl_int /*status*/,
                          void(CL_CALLBACK* callback)(cl_event, cl_int, void*), void* data) {
  const auto turn = take_turn();
  event->work->callbacks.emplace_back([=] { callback(event, CL_COMPLETE, data); });
  if (event->work->status <= CL_COMPLETE) event->work->callbacks.back()();
  return CL_SUCCESS;
}

}  // namespace

void add_command_calls(cl_icd_dispatch& table) {
  table.clEnqueueWriteBuffer = [](auto queue, auto buffer, auto blocking, auto offset, auto size,
                                  auto host, auto count, auto after, auto event) {
    return transfer(queue, buffer, blocking, offset, bytes_at(host, size), true, {after, count},
                    event);
  };
  table.clEnqueueReadBuffer = [](auto queue, auto buffer, auto blocking, auto offset, auto size,
                                 auto host, auto count, auto after, auto event) {
    return transfer(queue, buffer, blocking, offset, bytes_at(host, size), false, {after, count},
                    event);
  };
  // Only rectangles without gaps.
  table.clEnqueueWriteBufferRect = [](auto queue, auto buffer, auto blocking, auto origin,
                                      auto host_origin, auto region, auto, auto, auto, auto,
                                      auto host, auto count, auto after, auto event) {
    const Bytes source =
        bytes_at(static_cast<const char*>(host) + host_origin[0], region[0] * region[1]);
    return transfer(queue, buffer, blocking, origin[0], source, true, {after, count}, event);
  };
  table.clEnqueueReadBufferRect = [](auto queue, auto buffer, auto blocking, auto origin,
                                     auto host_origin, auto region, auto, auto, auto, auto,
                                     auto host, auto count, auto after, auto event) {
    const Bytes target = bytes_at(static_cast<char*>(host) + host_origin[0], region[0] * region[1]);
    return transfer(queue, buffer, blocking, origin[0], target, false, {after, count}, event);
  };
  table.clEnqueueCopyBuffer = [](auto queue, auto from, auto to, auto from_offset, auto to_offset,
                                 auto size, auto count, auto after, auto event) {
    const auto effect = [=, source = hold(from), target = hold(to)] {
      std::memmove(&target->bytes[to_offset], &source->bytes[from_offset], size);
    };
    return enqueue(queue, {.effect = effect}, {after, count}, event);
  };
  table.clEnqueueMapBuffer = map_buffer;
  table.clEnqueueUnmapMemObject = [](auto queue, auto buffer, auto, auto count, auto after,
                                     auto event) {
    return enqueue(queue, {.effect = [held = hold(buffer)] {}}, {after, count}, event);
  };
  table.clEnqueueMarkerWithWaitList = [](auto queue, auto count, auto after, auto event) {
    return enqueue(queue, {}, {after, count}, event);
  };
  table.clEnqueueNDRangeKernel = launch;
  table.clFlush = flush;
  table.clFinish = finish;
  table.clWaitForEvents = wait_for_events;
  table.clSetEventCallback = set_event_callback;
  table.clCreateUserEvent = [](auto, auto status) {
    return create(_cl_event{.work = std::make_shared<Work>(Work{.is_user_event = true})}, status);
  };
  table.clSetUserEventStatus = [](auto event, auto status) -> cl_int {
    const auto turn = take_turn();
    event->work->status = status;
    return CL_SUCCESS;
  };
}

}  // namespace lazy
