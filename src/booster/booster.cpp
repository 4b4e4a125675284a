#include "booster/booster.hpp"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <ranges>

#include "base/hash.hpp"
#include "wire/settings.hpp"

namespace clgap::booster {

constinit std::atomic<const wire::RecorderServices*> services = nullptr;
constinit recorder::CallTable recorders_hooks;

namespace {

using wire::FixId;
using wire::FixSet;

/// They are safe only while they see every call, one at a time, and nothing else can tell what the
/// device has done.
constexpr FixSet exclusive = bit_of(FixId::pin) | bit_of(FixId::defer_waits);

enum class Start : std::uint8_t { not_yet, under_way, done };
constinit std::atomic<Start> progress = Start::not_yet;
constinit bool has_inherited_queues = false;

void after_fork_in_parent() {
  if (Booster* const booster = Booster::running) booster->note_fork();
}

void after_fork_in_child() {
  Booster* const parents = Booster::running.exchange(nullptr);
  if (parents != nullptr && parents->common().has_had_queue) has_inherited_queues = true;
  progress = Start::not_yet;
}

[[gnu::constructor]] void watch_forks() {
  pthread_atfork(nullptr, after_fork_in_parent, after_fork_in_child);
}

/// A driver's own exit handlers were registered earlier, and so run later.
void at_exit() {
  Booster* const booster = Booster::running;
  // A thread that is inside a call may never return.
  if (booster == nullptr || !booster->gate().try_enter()) return;
  booster->settle();
  if (const cl_int error = booster->common().late_error; error != CL_SUCCESS)
    dprintf(STDERR_FILENO,
            "clgap: error: a wait that was put off failed with status %d, and the program ended "
            "before it could be told.\n",
            error);
  booster->publish();
  // Nothing would settle what later exit handlers put off.
  booster->common().bar(Hindrance::callback);
  booster->gate().leave(true);
}

Booster* create_booster() {
  const KeepErrno keep;
  const char* const variable = std::getenv(wire::boost_variable);
  const auto names = [variable](std::string_view name) {
    return variable != nullptr && std::string_view(variable).find(name) != std::string_view::npos;
  };
  FixSet asked = 0;
  for (std::size_t i = 0; i < wire::fix_count; ++i)
    asked |= names(wire::fix_names[i]) ? 1U << i : 0;
  void* const memory =
      mmap(nullptr, sizeof(Booster), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  auto* const booster = new (memory) Booster(asked, names("trial"));
  booster->common().needs_tested_driver = names("tested");
  if (has_inherited_queues) booster->common().bar(Hindrance::forked);
  return booster;
}

std::uint64_t random_seed() {
  const char* const given = std::getenv(wire::seed_variable);
  return given != nullptr ? std::strtoull(given, nullptr, 10)
                          : static_cast<std::uint64_t>(now_ns() + getpid());
}

/// Null unless they are all on one.
cl_command_queue queue_of_all(std::span<const cl_event> events) {
  auto* const queue = events.empty() ? nullptr : queue_of(events[0]);
  const auto is_on_it = [queue](cl_event it) { return queue_of(it) == queue; };
  return queue != nullptr && std::ranges::all_of(events.subspan(1), is_on_it) ? queue : nullptr;
}

}  // namespace

Booster* Booster::start() {
  if (Start not_yet = Start::not_yet; progress.compare_exchange_strong(not_yet, Start::under_way)) {
    running = create_booster();
    progress = Start::done;
  }
  while (progress != Start::done) sched_yield();
  return running;
}

Booster::Booster(FixSet asked, bool trial)
    : asked_(asked), experiment_(asked, trial, random_seed()) {}

Hindrance Booster::hindrance_of(const Fix& fix) const {
  const Hindrance barred = common_.barred;
  return (bit_of(fix.id()) & exclusive) != 0 && barred != Hindrance::none ? barred
                                                                          : fix.hindrance();
}

void Booster::publish() {
  wire::BoostTally tally = experiment_.tally();
  for (const Fix* fix : all_) {
    Hindrance why = hindrance_of(*fix);
    if (why == Hindrance::none && (tried_ & bit_of(fix->id())) != 0 && !fix->has_acted)
      why = fix == &sleep_waits_ ? Hindrance::uneven_waits : Hindrance::nothing_to_do;
    if (why == Hindrance::none && fix == &defer_waits_ && defer_waits_.lacks_source())
      why = Hindrance::no_source;
    tally.fixes[static_cast<std::size_t>(fix->id())].hindrance = static_cast<std::uint64_t>(why);
  }
  tally.pinned_ranges = pin_.peak().ranges;
  tally.pinned_bytes = pin_.peak().bytes;
  services.load()->publish(tally);
}

void Booster::let_go() {
  for (Fix* fix : all_) fix->let_go();
}

void Booster::heed_bar() {
  if (!gate_.is_shut() || common_.barred == Hindrance::none) return;
  let_go();
  common_.on &= ~exclusive;
  gate_.open();
}

void Booster::switch_to(FixSet arm) {
  if ((arm & exclusive) != 0 && !gate_.is_shut()) gate_.shut();
  for (Fix* fix : all_) {
    if (fix->is_on() && (arm & bit_of(fix->id())) == 0) fix->switch_off();
  }
  common_.on = arm;
  tried_ |= arm;
  heed_bar();
}

void Booster::advance() {
  if (experiment_.is_at_block()) settle();
  FixSet fixes = 0;
  FixSet idle = 0;
  for (const Fix* fix : all_) {
    if (hindrance_of(*fix) == Hindrance::none) fixes |= bit_of(fix->id());
    if (!fix->has_acted) idle |= bit_of(fix->id());
  }
  constexpr std::int64_t publishing_interval_ns = 50'000'000;
  if (!experiment_.is_in_block() && now_ns() >= next_publishing_ns_) {
    spend(Function::clFlush, true, [this] { publish(); });
    next_publishing_ns_ = now_ns() + publishing_interval_ns;
  }
  experiment_.advance({now_ns(), now_ns(CLOCK_PROCESS_CPUTIME_ID), common_.switching_ns},
                      fixes & asked_, idle);
  switch_to(experiment_.arm());
  if (experiment_.may_doze()) doze();
}

/// To watch a call costs a part of what a quick one takes. While no fix is on, the iterations of a
/// quick loop are therefore mostly just counted.
void Booster::doze() {
  constexpr std::int64_t quick_step_ns = 50'000;
  constexpr std::int64_t longest_doze_ns = 100'000'000;
  if (rhythm_.period_ns() > quick_step_ns * static_cast<std::int64_t>(rhythm_.steps())) return;
  let_go();
  gate_.open();
  if (common_.late_error != CL_SUCCESS) return;
  waking_ns_ = now_ns() + longest_doze_ns;
  steps_to_doze_ = rhythm_.steps();
}

void Booster::doze_on() {
  experiment_.count_iteration();
  if (experiment_.may_doze() && now_ns() < waking_ns_) steps_to_doze_ = rhythm_.steps();
}

void Booster::follow_loop(Call& call) {
  std::uint64_t identity =
      mixed(static_cast<std::uint64_t>(call.function), std::bit_width(call.host.bytes()));
  if (call.kernel != nullptr) identity = common_.objects.identity_of(call.kernel);
  const auto token = static_cast<std::uint32_t>(identity);
  call.place = mixed(std::exchange(last_token_, token), token);
  switch (rhythm_.add(token, call.is_wait() || call.blocking, call.entry_ns)) {
    case Rhythm::Beat::none: return;
    case Rhythm::Beat::found:
      if (!std::exchange(has_exit_handler_, true)) std::atexit(at_exit);
      for (Fix* fix : all_) fix->has_acted = false;
      tried_ = 0;
      experiment_.begin_loop(rhythm_.period_ns());
      defer_waits_.pace(rhythm_.period_ns() / std::max<std::int64_t>(rhythm_.waits(), 1));
      return;
    case Rhythm::Beat::iteration:
      if (!experiment_.count_iteration()) return;
      advance();
      break;
    case Rhythm::Beat::lost:
      experiment_.end_loop();
      switch_to(0);
      let_go();
      gate_.open();
      publish();
      break;
  }
  call.entry_ns = now_ns();
}

void Booster::before(Call& call) {
  const KeepErrno keep;
  if (next_publishing_ns_ == 0) {
    publish();
    next_publishing_ns_ = 1;
  }
  heed_bar();
  call.entry_ns = now_ns();
  if (call.is_command() || call.is_wait()) follow_loop(call);
  if (call.function == Function::clWaitForEvents && common_.on != 0)
    call.queue = queue_of_all(call.events);
  for (Fix* fix : all_) {
    if ((asked_ & bit_of(fix->id())) != 0) fix->before(call);
  }
}

void Booster::after(Call& call) {
  const KeepErrno keep;
  for (Fix* fix : all_ | std::views::reverse) {
    if ((asked_ & bit_of(fix->id())) != 0) fix->after(call);
  }
  if ((call.is_wait() || call.blocking) && call.traits().work != wire::Work::map) {
    const cl_int late_error = std::exchange(common_.late_error, CL_SUCCESS);
    if (call.status == CL_SUCCESS) call.status = late_error;
  }
  heed_bar();
}

}  // namespace clgap::booster
