#include "device.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <cstring>
#include <ctime>

namespace lazy {
namespace {

std::int64_t device_now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return (time.tv_sec * 1'000'000'000) + time.tv_nsec;
}

/// A process that ends while its device works may crash a real driver.
struct Unfinished {  // NOLINT(cppcoreguidelines-special-member-functions)
  ~Unfinished() {
    if (commands > 0) fail("the process ended with commands under way");
  }
  std::uint64_t commands = 0;
} unfinished;

bool has_failed(const std::shared_ptr<Work>& work) { return work->status < 0; }

// NOLINTNEXTLINE(misc-no-recursion): as deep as a chain of commands.
void run(Work& work) {
  if (work.status <= CL_COMPLETE) return;
  if (work.is_user_event) fail("a wait for a user event that nobody can set");
  if (work.end_ns < 0) fail("a wait for a command that was never flushed");
  for (const std::shared_ptr<Work>& earlier : std::exchange(work.after, {})) run(*earlier);
  if (work.effect) std::exchange(work.effect, {})();
  work.status = work.fails ? CL_OUT_OF_RESOURCES : CL_COMPLETE;
  --unfinished.commands;
  for (const std::function<void()>& callback : std::exchange(work.callbacks, {})) callback();
}

void wait_for(const std::vector<std::shared_ptr<Work>>& works) {
  std::int64_t end_ns = 0;
  for (const std::shared_ptr<Work>& work : works) {
    if (work->status > CL_COMPLETE) end_ns = std::max(end_ns, work->end_ns);
  }
  for (const std::shared_ptr<Work>& work : works) run(*work);
  if (end_ns == 0) return;
  ++tally().waits;
  spin(std::max<std::int64_t>(end_ns + wake_ns - device_now_ns(), 0));
}

}  // namespace

std::unique_lock<std::recursive_mutex> take_turn() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

Tally& tally() {
  static Tally counts;
  return counts;
}

std::vector<std::weak_ptr<Storage>>& mapped_storage() {
  static auto* all = new std::vector<std::weak_ptr<Storage>>;
  std::erase_if(*all, [](const auto& it) { return it.expired(); });
  return *all;
}

bool overlap(Bytes one, Bytes other) {
  return one.data() < std::to_address(other.end()) && other.data() < std::to_address(one.end());
}

void require_unpinned(Bytes range) {
  for (const std::weak_ptr<Storage>& mapped : mapped_storage()) {
    if (overlap(mapped.lock()->bytes, range)) fail("the same memory was pinned twice");
  }
}

void spin(std::int64_t length_ns) {
  static const auto pass =
      reinterpret_cast<void (*)(std::int64_t)>(dlsym(RTLD_DEFAULT, "fake_spin"));
  if (pass != nullptr) pass(length_ns);
}

cl_int flush(cl_command_queue queue) {
  const auto turn = take_turn();
  const auto is_new = [](const auto& it) { return it->end_ns < 0; };
  auto work = std::find_if_not(queue->pending.rbegin(), queue->pending.rend(), is_new).base();
  for (; work != queue->pending.end(); ++work)
    (*work)->end_ns = queue->free_ns =
        std::max(queue->free_ns, device_now_ns()) + (*work)->length_ns;
  return CL_SUCCESS;
}

cl_int enqueue(cl_command_queue queue, Work work, std::span<const cl_event> after, cl_event* event,
               bool blocking) {
  const auto turn = take_turn();
  spin(enqueue_ns);
  for (cl_event earlier : after) work.after.push_back(earlier->work);
  std::erase_if(queue->pending, [](const auto& it) { return it->status == CL_COMPLETE; });
  if ((queue->properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0 && !queue->pending.empty())
    work.after.push_back(queue->pending.back());
  const auto added = queue->pending.emplace_back(std::make_shared<Work>(std::move(work)));
  ++unfinished.commands;
  tally().most_pending = std::max<std::uint64_t>(tally().most_pending, queue->pending.size());
  if (event != nullptr) *event = create(_cl_event{{}, queue, added});
  if (blocking || !is_scripted("holds-back")) flush(queue);
  if (blocking) wait_for({added});
  return CL_SUCCESS;
}

/// A failure is reported once.
cl_int finish(cl_command_queue queue) {
  const auto turn = take_turn();
  flush(queue);
  const std::vector works(queue->pending.begin(), queue->pending.end());
  queue->pending.clear();
  wait_for(works);
  return std::ranges::any_of(works, has_failed) ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  if (count == 0 || events == nullptr) return CL_INVALID_VALUE;
  const auto turn = take_turn();
  std::vector<std::shared_ptr<Work>> works;
  for (cl_event event : std::span(events, count)) {
    if (event->queue != nullptr && event->work->end_ns < 0) flush(event->queue);
    works.push_back(event->work);
  }
  wait_for(works);
  return std::ranges::any_of(works, has_failed) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
                                                : CL_SUCCESS;
}

}  // namespace lazy
