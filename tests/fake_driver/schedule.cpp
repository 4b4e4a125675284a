#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>
#include <random>
#include <utility>

#include "rocm.hpp"
#include "schedule.hpp"
#include "script.hpp"

namespace fake {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;
constexpr std::int64_t device_epoch_ns = 1'700'000'000 * second_ns;

struct Unsubmitted {
  cl_command_queue queue;
  std::vector<cl_command_queue> waits_for;
  std::function<void()> start;
  std::vector<std::shared_ptr<Execution>> before;
};

struct State {
  std::int64_t origin_ns = now_ns();
  std::int64_t released_ns = 0;  // when a user event was last set
  std::mt19937_64 random{static_cast<std::uint64_t>(script().seed)};
  std::map<std::pair<cl_device_id, cl_command_type>, std::int64_t> engine_free_ns;
  std::vector<std::shared_ptr<Execution>> pending;
  std::vector<Unsubmitted> unsubmitted;
};

State& state() {
  static State it;
  return it;
}

void sleep_until(std::int64_t time_ns) {
  // Not an absolute sleep: unless they are virtual, the raw clock and the one for sleeps differ.
  const std::int64_t left_ns = std::max<std::int64_t>(time_ns - now_ns(), 0);
  const timespec left{left_ns / second_ns, left_ns % second_ns};
  clock_nanosleep(CLOCK_MONOTONIC, 0, &left, nullptr);
}

std::uint64_t device_time(std::int64_t host_ns) {
  const Script& faults = script();
  std::int64_t elapsed_ns = host_ns - state().origin_ns;
  const std::int64_t step_ns = elapsed_ns >= faults.step_after ? faults.step : 0;
  elapsed_ns +=
      std::llround(static_cast<double>(elapsed_ns) * 1e-6 * static_cast<double>(faults.drift_ppm));
  elapsed_ns = elapsed_ns * faults.too_fast / faults.too_slow;
  return static_cast<std::uint64_t>((device_epoch_ns + elapsed_ns + step_ns) / faults.tick *
                                    faults.tick);
}

bool flushes_by_queue() { return script().rocm != 0 || script().intel != 0; }
bool is_lazy() { return script().lazy != 0 || flushes_by_queue(); }

void submit(cl_command_queue queue) {
  auto& unsubmitted = state().unsubmitted;
  // Backwards, because a command depends only on earlier ones.
  std::vector<cl_command_queue> queues{queue};
  std::vector<bool> chosen(unsubmitted.size());
  for (std::size_t i = unsubmitted.size(); i-- > 0;) {
    const Unsubmitted& command = unsubmitted[i];
    chosen[i] = !flushes_by_queue() || std::ranges::count(queues, command.queue) > 0;
    if (chosen[i]) queues.insert(queues.end(), command.waits_for.begin(), command.waits_for.end());
  }
  std::size_t i = 0;
  bool held = false;
  for (Unsubmitted& command : std::exchange(unsubmitted, {})) {
    held = held || std::ranges::any_of(command.before, [](const auto& it) {
             return it->type == CL_COMMAND_USER && it->end_ns == INT64_MAX;
           });
    if (chosen[i++] && !held) {
      command.start();
    } else {
      unsubmitted.push_back(std::move(command));
    }
  }
}

}  // namespace

std::int64_t now_ns() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_RAW, &time);
  return (time.tv_sec * second_ns) + time.tv_nsec;
}

void spend(std::int64_t duration_ns) { sleep_until(now_ns() + duration_ns); }

std::shared_ptr<Execution> schedule(cl_command_queue queue, Execution command,
                                    std::int64_t duration_ns, std::span<const cl_event> after) {
  State& device = state();
  command.queued_ns = now_ns() + (script().enqueue / 2);
  spend(script().enqueue);
  if (script().jitter > 0) {
    const std::int64_t most_ns = duration_ns * script().jitter / 100;
    duration_ns += std::uniform_int_distribution(-most_ns, most_ns)(device.random);
  }
  if (command.type == CL_COMMAND_NDRANGE_KERNEL) {
    if (script().tail > 0 && device.random() % static_cast<std::uint64_t>(script().tail) == 0)
      duration_ns *= script().tail_factor;
    if (command.has_stamps) duration_ns += script().event_length;
  }
  std::vector<std::shared_ptr<Execution>> before;
  std::vector<cl_command_queue> waits_for;
  for (cl_event event : after) {
    before.push_back(event->execution);
    waits_for.push_back(event->queue);
  }
  command.start_ns = command.end_ns = INT64_MAX;
  auto it = std::make_shared<Execution>(std::move(command));
  const auto ahead = std::exchange(queue->last_command, it);
  if (it->type == CL_COMMAND_NDRANGE_KERNEL) queue->last_kernel = it;
  const auto start = [=, &device] {
    std::int64_t& engine_free_ns = device.engine_free_ns[{queue->device, it->type}];
    // ROCm's markers never reach the device.
    const bool copies_stamp = script().rocm != 0 && it->type == CL_COMMAND_MARKER;
    if (script().nvidia != 0) it->queued_ns = std::max(it->queued_ns, device.released_ns);
    it->start_ns = std::max({(is_lazy() ? now_ns() : std::max(it->queued_ns, device.released_ns)) +
                                 it->delay_ns + (copies_stamp ? 0 : script().dispatch),
                             queue->last_end_ns, engine_free_ns});
    for (const auto& other : before) it->start_ns = std::max(it->start_ns, other->end_ns);
    it->end_ns = engine_free_ns = queue->last_end_ns = it->start_ns + duration_ns;
    if (copies_stamp) it->copied_stamp = rocm::marker_stamp(*it, ahead.get());
    device.pending.push_back(it);
  };
  device.unsubmitted.push_back({queue, std::move(waits_for), start, before});
  if (!is_lazy()) submit(queue);
  return it;
}

void flush(cl_command_queue queue) {
  ++tally().flushes;
  // That is how ROCm flushes.
  if (script().rocm != 0) ++tally().markers;
  submit(queue);
}

void notify(cl_event event) {
  Execution& command = *event->execution;
  if (flushes_by_queue() && (now_ns() >= command.end_ns || std::exchange(command.notified, true)))
    return;
  flush(event->queue);
}

void set_user_event(Execution& event) {
  event.end_ns = state().released_ns = now_ns();
  if (!is_lazy()) submit(nullptr);
}

void finish(cl_command_queue queue) {
  flush(queue);
  wait_until(queue->last_end_ns);
}

void wait_until(std::int64_t end_ns) {
  sleep_until(std::max(end_ns, now_ns()) + script().completion);
  auto& pending = state().pending;
  std::ranges::stable_sort(pending, {}, [](const auto& command) { return command->start_ns; });
  const auto unstarted = std::ranges::find_if(
      pending, [now = now_ns()](const auto& command) { return command->start_ns > now; });
  for (const auto& command : std::span(pending.begin(), unstarted)) {
    if (command->effect) command->effect();
    if (script().shared == 0) continue;
    command->start_ns =
        std::max(pending.front()->start_ns, (*(unstarted - 1))->queued_ns + script().dispatch);
    command->end_ns = (*(unstarted - 1))->end_ns;
  }
  pending.erase(pending.begin(), unstarted);
}

std::uint64_t stamp_of(const Execution& command, unsigned which) {
  const Script& faults = script();
  std::array times{command.queued_ns, command.queued_ns + faults.submit, command.start_ns,
                   command.end_ns};
  if (command.type == CL_COMMAND_MARKER) {
    if (faults.zero_markers != 0) return 0;
    if (faults.garbage_markers != 0) return state().random();
    if (faults.early_markers != 0) times[2] = times[3] = times[1];
  }
  if (faults.rocm != 0) return rocm::stamp_of(command, which);
  if (faults.constant != 0) return static_cast<std::uint64_t>(faults.constant) + which;
  return device_time(times.at(which)) +
         static_cast<std::uint64_t>(which >= 2 ? faults.second_clock : 0);
}

}  // namespace fake
