#include <algorithm>
#include <array>
#include <cmath>
#include <ctime>
#include <map>
#include <random>
#include <utility>

#include "schedule.hpp"
#include "script.hpp"

namespace fake {
namespace {

constexpr std::int64_t second_ns = 1'000'000'000;
constexpr std::int64_t device_epoch_ns = 1'700'000'000 * second_ns;

struct State {
  std::int64_t origin_ns = now_ns();
  std::mt19937_64 random{static_cast<std::uint64_t>(script().seed)};
  std::map<std::pair<cl_device_id, cl_command_type>, std::int64_t> engine_free_ns;
  std::vector<std::shared_ptr<Execution>> pending;
  std::vector<std::function<void()>> unsubmitted;
};

State& state() {
  static State it;
  return it;
}

void sleep_until(std::int64_t time_ns) {
  const timespec time{time_ns / second_ns, time_ns % second_ns};
  clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, nullptr);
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
  std::vector<std::shared_ptr<Execution>> before;
  for (cl_event event : after) before.push_back(event->execution);
  command.start_ns = command.end_ns = INT64_MAX;
  auto it = std::make_shared<Execution>(std::move(command));
  device.unsubmitted.emplace_back([=, &device] {
    std::int64_t& engine_free_ns = device.engine_free_ns[{queue->device, it->type}];
    it->start_ns = std::max({(script().lazy != 0 ? now_ns() : it->queued_ns) + script().dispatch,
                             queue->last_end_ns, engine_free_ns});
    for (const auto& other : before) it->start_ns = std::max(it->start_ns, other->end_ns);
    it->end_ns = engine_free_ns = queue->last_end_ns = it->start_ns + duration_ns;
    device.pending.push_back(it);
  });
  if (script().lazy == 0) submit();
  return it;
}

void submit() {
  for (const auto& start : std::exchange(state().unsubmitted, {})) start();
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
  if (faults.constant != 0) return static_cast<std::uint64_t>(faults.constant) + which;
  return device_time(times.at(which)) +
         static_cast<std::uint64_t>(which >= 2 ? faults.second_clock : 0);
}

}  // namespace fake
