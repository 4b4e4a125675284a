#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <utility>

#include <numeric>
#include <set>

#include "objects.hpp"
#include "rocm.hpp"
#include "schedule.hpp"
#include "script.hpp"

namespace fake {
namespace {

struct Callback {
  cl_event event;
  void (*function)(cl_event, cl_int, void*);
  void* data;
};

struct State {
  bool lost = false;
  cl_device_id last_device = nullptr;
  std::set<std::size_t> compiled_groups;
  std::vector<Callback> callbacks;
};

State& state() {
  static State it;
  return it;
}

/// The last three parameters of every enqueue call.
struct Ordering {
  cl_uint count;
  const cl_event* after;
  cl_event* event;
};

cl_int enqueue(cl_command_queue queue, Execution command, std::int64_t duration_ns,
               Ordering ordering, cl_bool blocking = CL_FALSE) {
  command.profiled = (queue->properties & CL_QUEUE_PROFILING_ENABLE) != 0;
  command.has_stamps = command.profiled && ordering.event != nullptr;
  if (command.type == CL_COMMAND_MARKER) ++tally().markers;
  if (script().rocm != 0) rocm::pay_for_copy_profiling(command);
  if (command.profiled) {
    const auto number = static_cast<std::int64_t>(++tally().profiled_commands);
    if (number == script().lose_device) state().lost = true;
    if (number == script().fail_command) command.status = CL_OUT_OF_RESOURCES;
    spend(script().idle_profile + (ordering.event != nullptr ? script().profile : 0));
  }
  if (state().lost) return CL_DEVICE_NOT_AVAILABLE;
  auto execution =
      schedule(queue, std::move(command), duration_ns, {ordering.after, ordering.count});
  if (blocking == CL_TRUE) {
    flush(queue);
    wait_until(execution->end_ns);
  }
  if (ordering.event != nullptr) {
    ++tally().live_events;
    *ordering.event =
        std::make_unique<_cl_event>(_cl_event{{}, std::move(execution), queue}).release();
  }
  return CL_SUCCESS;
}

cl_int transfer(cl_command_queue queue, cl_command_type type, void* to, const void* from,
                std::size_t size, cl_bool blocking, Ordering ordering) {
  const bool pinned = is_pinned(type == CL_COMMAND_READ_BUFFER ? to : from);
  if (!pinned && type != CL_COMMAND_COPY_BUFFER) {
    spend(script().rocm != 0 && size > rocm::most_staged_bytes ? script().pinning
                                                               : script().staging);
  }
  const bool corrupt = pinned && type == CL_COMMAND_READ_BUFFER && script().corrupt_pinned != 0;
  const auto effect = [=] {
    std::memcpy(to, from, size);
    if (corrupt) static_cast<std::byte*>(to)[size - 1] ^= std::byte{1};
  };
  Execution command{.type = type, .effect = effect};
  if (script().rocm != 0 && type == CL_COMMAND_COPY_BUFFER && is_pinned(to) &&
      rocm::has_kernel_pending(queue)) {
    command.unstamped_ns = script().transfer;
    return enqueue(queue, std::move(command), script().late_copy + script().transfer, ordering);
  }
  unsigned char resident = 0;
  const bool is_new = script().new_page_ps > 0 && mincore(to, 1, &resident) == 0 && resident == 0;
  const std::int64_t byte_ps =
      script().byte_ps + (pinned ? 0 : script().pageable_ps) + (is_new ? script().new_page_ps : 0);
  return enqueue(queue, std::move(command),
                 script().transfer + (static_cast<std::int64_t>(size) * byte_ps / 1000), ordering,
                 blocking);
}

cl_int map_or_unmap(cl_command_queue queue, cl_command_type type, cl_mem buffer, Ordering ordering,
                    cl_bool blocking) {
  const bool zero_copy = script().rocm != 0 && buffer->pinned;
  return enqueue(queue, {.type = type, .on_host = zero_copy},
                 zero_copy ? script().zero_copy : script().transfer, ordering, blocking);
}

/// What cl/spin.cl computes, with its loop in closed form.
void spin(const decltype(_cl_kernel::arguments)& arguments, std::uint64_t trips) {
  const auto& settings = arguments[1];
  std::byte* data =
      std::bit_cast<cl_mem>(std::array{arguments[0][0], arguments[0][1]})->bytes.data();
  std::uint32_t v = 0;
  std::memcpy(&v, data, sizeof v);
  std::uint32_t a = settings[1];
  std::uint32_t c = a;
  for (std::uint64_t steps = trips * 256; steps > 0; steps /= 2, c = (c * a) + c, a *= a) {
    if (steps % 2 == 1) v = (v * a) + c;
  }
  v = 0x3f000000U | (((v * settings[2] + settings[3]) * 0x9e3779b1U) >> 9U);
  std::memcpy(data, &v, sizeof v);
}

/// Every kernel but a blur takes its trips from its second argument. Only the built-in one computes
/// anything.
cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
              const std::size_t* /*offset*/, const std::size_t* global, const std::size_t* local,
              cl_uint count, const cl_event* after, cl_event* event) {
  auto arguments = kernel->arguments;
  if (kernel->name == "scramble") arguments[1] = {0, 1, 1, arguments[1][0]};
  std::uint64_t trips = kernel->name == "blur" ? 0 : arguments[1][0];
  if (script().loop_limit > 0)
    trips = std::min(trips, static_cast<std::uint64_t>(script().loop_limit));
  Execution command{.type = CL_COMMAND_NDRANGE_KERNEL};
  if (kernel->name == "spin" || kernel->name == "scramble") {
    command.effect = [arguments, trips] { spin(arguments, trips); };
  }
  const auto product = [&](const std::size_t* sizes) {
    return std::accumulate(sizes, sizes + dimensions, std::size_t{1}, std::multiplies{});
  };
  std::size_t group = local != nullptr ? product(local) : largest_group;
  while (product(global) % group != 0) --group;
  if (state().compiled_groups.insert(group).second) command.delay_ns += script().late_compile;
  if (std::exchange(state().last_device, queue->device) != queue->device)
    command.delay_ns += script().migrate;
  if (script().first_use > 0 &&
      is_first_use(std::bit_cast<void*>(std::array{arguments[0][0], arguments[0][1]})))
    command.delay_ns += script().first_use;
  return enqueue(queue, std::move(command),
                 script().kernel + (static_cast<std::int64_t>(trips) * script().trip) +
                     (static_cast<std::int64_t>(product(global) / group) * script().group),
                 {count, after, event});
}

cl_int status_of(cl_event event) {
  return now_ns() < event->execution->end_ns ? CL_SUBMITTED : event->execution->status;
}

cl_int release_event(cl_event event) {
  if (--event->references > 0) return CL_SUCCESS;
  --tally().live_events;
  std::default_delete<_cl_event>()(event);
  return CL_SUCCESS;
}

void add_transfer_calls(cl_icd_dispatch& table) {
  using std::size_t;
  table.clEnqueueWriteBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                  size_t at, size_t size, const void* from, cl_uint count,
                                  const cl_event* after, cl_event* event) {
    return transfer(queue, CL_COMMAND_WRITE_BUFFER, &buffer->bytes[at], from, size, blocking,
                    {count, after, event});
  };
  // It moves nothing.
  table.clEnqueueWriteBufferRect = [](cl_command_queue queue, cl_mem, cl_bool blocking,
                                      const size_t*, const size_t*, const size_t* region, size_t,
                                      size_t, size_t, size_t, const void*, cl_uint count,
                                      const cl_event* after, cl_event* event) {
    const auto rows = static_cast<std::int64_t>(region[1] * region[2]);
    return enqueue(queue, {.type = CL_COMMAND_WRITE_BUFFER},
                   script().transfer + (rows * script().row) +
                       (rows * static_cast<std::int64_t>(region[0]) * script().byte_ps / 1000),
                   {count, after, event}, blocking);
  };
  table.clEnqueueReadBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t at,
                                 size_t size, void* to, cl_uint count, const cl_event* after,
                                 cl_event* event) {
    return transfer(queue, CL_COMMAND_READ_BUFFER, to, &buffer->bytes[at], size, blocking,
                    {count, after, event});
  };
  table.clEnqueueCopyBuffer = [](cl_command_queue queue, cl_mem from, cl_mem to, size_t from_at,
                                 size_t to_at, size_t size, cl_uint count, const cl_event* after,
                                 cl_event* event) {
    return transfer(queue, CL_COMMAND_COPY_BUFFER, &to->bytes[to_at], &from->bytes[from_at], size,
                    CL_FALSE, {count, after, event});
  };
  table.clEnqueueFillBuffer = [](cl_command_queue queue, cl_mem buffer, const void* pattern,
                                 size_t pattern_size, size_t at, size_t size, cl_uint count,
                                 const cl_event* after, cl_event* event) {
    for (size_t done = 0; done < size; done += pattern_size)
      std::memcpy(&buffer->bytes[at + done], pattern, pattern_size);
    return enqueue(queue, {.type = CL_COMMAND_FILL_BUFFER}, script().transfer,
                   {count, after, event});
  };
  table.clEnqueueMapBuffer = [](cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                cl_map_flags, size_t at, size_t, cl_uint count,
                                const cl_event* after, cl_event* event, cl_int* status) -> void* {
    const cl_int result =
        map_or_unmap(queue, CL_COMMAND_MAP_BUFFER, buffer, {count, after, event}, blocking);
    if (status != nullptr) *status = result;
    return &buffer->bytes[at];
  };
  table.clEnqueueUnmapMemObject = [](cl_command_queue queue, cl_mem buffer, void*, cl_uint count,
                                     const cl_event* after, cl_event* event) {
    return map_or_unmap(queue, CL_COMMAND_UNMAP_MEM_OBJECT, buffer, {count, after, event},
                        CL_FALSE);
  };
}

void add_event_calls(cl_icd_dispatch& table) {
  table.clRetainEvent = [](cl_event event) {
    ++event->references;
    return CL_SUCCESS;
  };
  table.clReleaseEvent = release_event;
  table.clCreateUserEvent = [](cl_context, cl_int* status) {
    if (status != nullptr) *status = CL_SUCCESS;
    ++tally().live_events;
    const Execution unset{.type = CL_COMMAND_USER, .end_ns = INT64_MAX};
    return std::make_unique<_cl_event>(_cl_event{{}, std::make_shared<Execution>(unset)}).release();
  };
  table.clSetUserEventStatus = [](cl_event event, cl_int) {
    set_user_event(*event->execution);
    return CL_SUCCESS;
  };
  table.clWaitForEvents = [](cl_uint count, const cl_event* events) {
    std::int64_t end_ns = 0;
    bool failed = false;
    for (cl_event event : std::span(events, count)) {
      notify(event);
      end_ns = std::max(end_ns, event->execution->end_ns);
      failed = failed || event->execution->status < 0;
    }
    wait_until(end_ns);
    return failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
  };
  table.clGetEventInfo = [](cl_event event, cl_event_info name, std::size_t room, void* value,
                            std::size_t* size) {
    spend(script().query);
    const Reply reply{room, value, size};
    if (name == CL_EVENT_COMMAND_QUEUE) {
      // ROCm makes a virtual call on the queue, freed or not.
      if (event->queue->references == 0) std::abort();
      return reply.of(event->queue);
    }
    if (name == CL_EVENT_REFERENCE_COUNT) return reply.of(event->references);
    if (name != CL_EVENT_COMMAND_EXECUTION_STATUS) return CL_INVALID_VALUE;
    if (script().rocm != 0 || script().intel != 0) notify(event);
    return reply.of(status_of(event));
  };
  table.clGetEventProfilingInfo = [](cl_event event, cl_profiling_info name, std::size_t room,
                                     void* value, std::size_t* size) {
    spend(script().query);
    const unsigned which = name - CL_PROFILING_COMMAND_QUEUED;
    const bool available =
        script().rocm != 0 ? rocm::has_stamp(event, which) : status_of(event) == CL_COMPLETE;
    if (!event->execution->profiled || !available || script().no_stamps != 0)
      return CL_PROFILING_INFO_NOT_AVAILABLE;
    return Reply{room, value, size}.of(stamp_of(*event->execution, which));
  };
  table.clSetEventCallback = [](cl_event event, cl_int, void (*function)(cl_event, cl_int, void*),
                                void* data) {
    ++event->references;
    state().callbacks.push_back({event, function, data});
    return CL_SUCCESS;
  };
}

}  // namespace

void add_command_calls(cl_icd_dispatch& table) {
  add_transfer_calls(table);
  add_event_calls(table);
  table.clEnqueueNDRangeKernel = launch;
  table.clEnqueueMarkerWithWaitList = [](cl_command_queue queue, cl_uint count,
                                         const cl_event* after, cl_event* event) {
    return enqueue(queue, {.type = CL_COMMAND_MARKER}, 0, {count, after, event});
  };
  table.clFinish = [](cl_command_queue queue) {
    finish(queue);
    return CL_SUCCESS;
  };
  // With no thread of its own, the driver delivers callbacks from the flush.
  table.clFlush = [](cl_command_queue queue) {
    spend(script().flush);
    flush(queue);
    for (const Callback& callback : std::exchange(state().callbacks, {})) {
      notify(callback.event);
      wait_until(callback.event->execution->end_ns);
      callback.function(callback.event, CL_COMPLETE, callback.data);
      release_event(callback.event);
    }
    return CL_SUCCESS;
  };
}

}  // namespace fake
