#include "collect/stacks/process_sampler.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "collect/stacks/process_memory.hpp"

namespace clgap {

using namespace std::chrono_literals;

void ProcessSampler::look_at_modules(HostTime now) {
  std::error_code error;
  if (const auto program = std::filesystem::read_symlink(fmt::format("/proc/{}/exe", pid_), error);
      program != program_ || !native_) {
    program_ = program;
    began_ = now;
    python_.reset();
    native_.reset();
    cpu_.reset();
  }
  // A program loads most of its libraries at first.
  const Nanos age = now - began_;
  next_look_ = now + std::clamp<Nanos>(age / 2, 10ms, 250ms);
  if (native_ && !native_->is_stale() && (python_ || age > 100ms)) return;
  native_.emplace(pid_);
  // No page is ever mapped there, so only the kind of error matters.
  const bool readable = read_value(pid_, 0) || errno == EFAULT;
  obstacle_ = readable ? std::nullopt : std::optional(SampleMiss::no_access);
  if (python_ || !readable) return;
  if (const auto found = native_->find_python()) {
    const auto& [minor, addresses] = *found;
    if (const std::optional<PythonLayout> layout = python_layout(minor, pid_, addresses.runtime)) {
      python_.emplace(pid_, *layout, addresses);
    } else {
      obstacle_ = SampleMiss::unknown_python;
    }
  }
}

/// Only the thread that holds Python's lock can run Python. Another lock may also be held during
/// I/O.
void ProcessSampler::add_holder(FrameIds& stack, bool of_pythons_lock) {
  constexpr std::size_t most_threads = 16;
  const std::vector<PythonStacks::Thread> threads = python_->threads();
  std::optional<FrameIds> holder;
  for (const PythonStacks::Thread& it :
       std::span(threads).first(std::min(threads.size(), most_threads))) {
    const auto other = it.id == probe_->thread() ? std::nullopt : ThreadProbe(pid_, it.id).read();
    if (!other || (of_pythons_lock ? !other->runs : other->state == ThreadState::lock)) continue;
    // Of several, there is no telling which.
    if (holder) return;
    holder = python_->stack_of(it, store_.frames());
  }
  if (!holder) return;
  holder->push_back(store_.frames().note(of_pythons_lock ? "(the thread that holds Python's lock)"
                                                         : busy_thread_note));
  stack.insert(stack.begin(), holder->begin(), holder->end());
}

bool ProcessSampler::sample_python(HostTime now, const ThreadProbe::Reading& reading,
                                   Nanos interval) {
  const std::vector<PythonStacks::Thread> threads = python_->threads(probe_->thread());
  const bool known = !threads.empty() && threads.back().id == probe_->thread();
  std::optional<FrameIds> stack =
      known ? python_->stack_of(threads.back(), store_.frames()) : FrameIds();
  if (!stack) {
    store_.miss(SampleMiss::torn);
    return true;
  }
  if (stack->empty() && probe_->thread() != pid_) return false;
  if (stack->empty()) stack->push_back(store_.frames().note("(the interpreter)"));
  const bool held_up = python_->is_global_lock(reading.futex);
  if (held_up) {
    add_holder(*stack, true);
  } else if (!reading.call.empty()) {
    stack->insert(stack->begin(), store_.frames().number({.function = std::string(reading.call),
                                                          .module = "[kernel]"}));
    if (reading.futex != 0) add_holder(*stack, false);
  }
  store_.add(now, std::move(*stack), held_up ? ThreadState::python_lock : reading.state, interval);
  return true;
}

void ProcessSampler::sample_native(HostTime now, const ThreadProbe::Reading& reading,
                                   Nanos interval, std::uint64_t timer_ring) {
  FrameTable& frames = store_.frames();
  const auto add = [&](HostTime at, FrameIds stack, ThreadState state, Nanos weight) {
    if (stack.empty()) stack.push_back(frames.note("(no stack)"));
    if (state == ThreadState::computing) last_computing_ = stack;
    store_.add(at, std::move(stack), state, weight);
  };
  if (!cpu_) cpu_.emplace(probe_->thread(), interval);
  cpu_->take([&](HostTime at, const ThreadContext& context, Nanos cpu_time) {
    const FrameIds stack = native_->stack_of(context, frames);
    // Where the kernel takes no sample of its own code, this one stands for that time too.
    for (Nanos before{}; before + cpu_->period() / 2 < std::min<Nanos>(cpu_time, 1s);
         before += cpu_->period())
      add(at - before, stack, ThreadState::computing, cpu_->period());
  });
  if (timer_ring != 0) {
    if (!timer_) timer_.emplace();
    timer_->take(pid_, timer_ring, [&](HostTime at, const ThreadContext& context, Nanos cpu_time) {
      add(at, native_->stack_of(context, frames), ThreadState::computing, cpu_time);
    });
  }
  // Both count only the time in which the thread has a CPU.
  if (reading.runs && (cpu_->works() || timer_ring != 0)) {
    if (reading.state == ThreadState::short_of_cpu)
      add(now, last_computing_, reading.state, interval);
    return;
  }
  if (reading.runs && !obstacle_) store_.miss(SampleMiss::no_perf);
  add(now, reading.context ? native_->stack_of(*reading.context, frames) : FrameIds(),
      reading.state, interval);
}

void ProcessSampler::sample(const SampleTarget& target, Nanos interval, const HoldUp& hold_up) {
  const pid_t thread = target.thread == 0 || target.thread == ended_thread_ ? pid_ : target.thread;
  if (!probe_ || probe_->thread() != thread) {
    probe_.emplace(pid_, thread);
    cpu_.reset();
  }
  if (host_now() >= next_look_) look_at_modules(host_now());
  const HostTime now = host_now();
  const std::optional<ThreadProbe::Reading> reading = probe_->read();
  if (!reading) {
    ended_thread_ = thread;
    return;
  }
  if (obstacle_) store_.miss(*obstacle_);
  if (python_ && sample_python(now, *reading, interval)) {
    cpu_.reset();
  } else {
    sample_native(now, *reading, interval, target.timer_ring);
  }
  // A quota on the whole container holds the sampler up too, just when there is something to see.
  if (hold_up.with_process) {
    store_.fill(now - interval, hold_up.length - interval, ThreadState::stopped, interval);
  } else if (hold_up.length > 4 * interval && reading->state == ThreadState::short_of_cpu) {
    store_.fill(now - interval, hold_up.length - interval, reading->state, interval);
  }
}

}  // namespace clgap
