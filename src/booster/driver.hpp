#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>

#include "recorder/routing.hpp"
#include "recorder/support.hpp"
#include "wire/boost.hpp"
#include "wire/clock.hpp"

// The booster's ways to the driver: through the recorder, for what the job now does, and past it,
// for the booster's own questions and objects.
namespace clgap::booster {

using recorder::KeepErrno;
using recorder::Mutex;
using wire::Function;
using wire::Hindrance;

extern constinit std::atomic<const wire::RecorderServices*> services;

extern constinit recorder::CallTable recorders_hooks;

template <Function F>
auto recorded() {
  return recorders_hooks.get<F>();
}

template <Function F>
auto direct() {
  return reinterpret_cast<typename recorder::Signature<F>::Type*>(services.load()->driver(F));
}

/// What a clGet…Info function says, or zero.
template <class Value, Function F, class... Subject>
Value info(Subject... subject) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression, bugprone-multi-level-implicit-pointer-conversion)
  return direct<F>()(subject..., sizeof value, &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <class Value>
Value queue_info(cl_command_queue queue, cl_command_queue_info name) {
  return info<Value, Function::clGetCommandQueueInfo>(queue, name);
}

inline bool is_in_order(cl_command_queue queue) {
  return (queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) &
          CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
}

/// Null for a user event, and for what is no event.
inline cl_command_queue queue_of(cl_event event) {
  return info<cl_command_queue, Function::clGetEventInfo>(event, cl_uint{CL_EVENT_COMMAND_QUEUE});
}

inline std::int64_t now_ns(clockid_t clock = CLOCK_MONOTONIC) {
  return static_cast<std::int64_t>(wire::nanoseconds_of(clock));
}

/// Runs `work`, which the ledger counts as a call of `function`, or if `own` as `profiler`.
template <class Work>
void spend(Function function, bool own, Work work) {
  services.load()->spend(function, own, [](void* data) { (*static_cast<Work*>(data))(); }, &work);
}

}  // namespace clgap::booster
