#include "booster/defer_waits.hpp"

#include <cstring>

namespace clgap::booster {
namespace {

/// A larger copy takes longer through staging memory than by the driver's own way.
constexpr std::size_t most_staged_bytes = 64U << 10U;
constexpr std::size_t staging_bytes = 1U << 20U;
constexpr std::size_t staging_alignment = 256;

}  // namespace

Hindrance DeferWaits::hindrance() const { return has_acted ? Hindrance::none : last_refusal_; }

void DeferWaits::pace(std::int64_t between_waits_ns) {
  constexpr std::int64_t ahead_ns = 100'000'000;
  most_deferred_ = static_cast<std::size_t>(
      std::clamp<std::int64_t>(ahead_ns / std::max<std::int64_t>(between_waits_ns, 1), 4, 64));
  last_refusal_ = Hindrance::none;
}

/// All commands of the queue have ended. The deferred waits now cost nothing, and give their
/// errors.
void DeferWaits::note_done() {
  if (staged_read_ != nullptr)
    std::memcpy(read_target_.start(), std::exchange(staged_read_, nullptr), read_target_.bytes());
  if (event_count_ > 0)
    common->keep(
        direct<Function::clWaitForEvents>()(static_cast<cl_uint>(event_count_), events_.data()));
  for (cl_event event : std::span(events_).first(std::exchange(event_count_, 0)))
    direct<Function::clReleaseEvent>()(event);
  if (std::exchange(has_deferred_finish_, false))
    common->keep(direct<Function::clFinish>()(queue_));
  deferred_ = staged_bytes_ = 0;
  effect_ = is_in_order_ ? Hindrance::none : Hindrance::out_of_order;
}

void DeferWaits::settle() {
  if (deferred_ == 0 && staged_bytes_ == 0) return;
  has_deferred_finish_ = false;
  common->keep(recorded<Function::clFinish>()(queue_));
  note_done();
}

void DeferWaits::switch_off() {
  settle();
  queue_ = nullptr;
}

void DeferWaits::let_go() {
  switch_off();
  staging_context_ = nullptr;
  if (!staging_) return;
  common->drain();
  common->spend_on_switch([this] { staging_.unpin(); });
}

void DeferWaits::follow(cl_command_queue queue) {
  if (queue == queue_) return;
  settle();
  effect_ = queue_ == nullptr ? Hindrance::waits_are_needed : Hindrance::several_queues;
  queue_ = queue;
  is_in_order_ = queue != nullptr && is_in_order(queue);
  last_event_ = nullptr;
}

void DeferWaits::expose(Hindrance why) {
  if (effect_ == Hindrance::none) effect_ = why;
}

/// Leaves out the host's side of a write.
Hindrance DeferWaits::effect_of(const Call& call) const {
  using enum wire::Work;
  const wire::Work work = call.traits().work;
  if (work == kernel) return common->objects.effect_of(call.kernel);
  if (call.function == Function::clEnqueueMigrateMemObjects ||
      (work != write && work != copy && work != fill && work != marker))
    return Hindrance::waits_are_needed;
  const auto is_exposed = [this](cl_mem it) { return common->objects.is_exposed(it); };
  return std::ranges::any_of(call.memory, is_exposed) ? Hindrance::host_memory : Hindrance::none;
}

bool DeferWaits::may_defer(const Call& call) {
  if (effect_ == Hindrance::none)
    return deferred_ < most_deferred_ && event_count_ + call.events.size() <= events_.size();
  // The user can mend that one.
  if (last_refusal_ != Hindrance::no_source) last_refusal_ = effect_;
  return false;
}

void DeferWaits::hold(std::span<const cl_event> events) {
  for (cl_event event : events) {
    direct<Function::clRetainEvent>()(event);
    events_[event_count_++] = event;
  }
}

void DeferWaits::stage(Call& call) {
  const std::size_t bytes = call.host.bytes();
  if (!call.is_plain_copy() || bytes > most_staged_bytes || staged_bytes_ + bytes > staging_bytes)
    return;
  // The driver would refuse such a copy without touching the program's memory.
  const auto size =
      info<std::size_t, Function::clGetMemObjectInfo>(call.memory[0], cl_uint{CL_MEM_SIZE});
  if (call.offset > size || bytes > size - call.offset) return;
  if (auto* const context = queue_info<cl_context>(queue_, CL_QUEUE_CONTEXT);
      context != staging_context_) {
    if (staging_) return;
    staging_context_ = context;
    pin_->let_go();  // See `Call::takes_host_memory`.
    common->keep(recorded<Function::clFinish>()(queue_));
    common->spend_on_switch([this] { staging_.pin(queue_, nullptr, staging_bytes); });
  }
  if (!staging_) return;
  call.staging = static_cast<char*>(staging_.range().start()) + staged_bytes_;
  staged_bytes_ += (bytes + staging_alignment - 1) / staging_alignment * staging_alignment;
  has_acted = true;
}

void DeferWaits::before_read(Call& call) {
  if (!call.blocking) read_place_ = call.place;
  if (effect_ == Hindrance::none && !call.is_pinned &&
      !common->objects.is_exposed(call.memory[0]) &&
      (call.blocking || is_awaited_at_once_[call.place]))
    stage(call);
}

/// Whether it is a wait that ends only when all commands of the queue have.
bool DeferWaits::ends_queue(const Call& call) const {
  return call.queue == queue_ &&
         (call.function == Function::clFinish ||
          (call.is_wait() && std::ranges::count(call.events, last_event_) > 0));
}

void DeferWaits::before_command(Call& call) {
  follow(call.queue);
  if (std::ranges::any_of(call.events, [this](cl_event it) { return queue_of(it) != queue_; })) {
    // To wait for this queue will also mean to wait for another.
    settle();
    expose(Hindrance::several_queues);
  }
  // A map has no way to give its memory and an error.
  if (call.blocking && call.traits().work == wire::Work::map) settle();
  if (call.traits().work == wire::Work::read) before_read(call);
  expose(effect_of(call));
  if (call.traits().work != wire::Work::write) return;
  // While the queue has an effect, an earlier read may still have to fill that memory.
  if (may_defer(call)) stage(call);
  if (call.staging != nullptr) {
    std::memcpy(call.staging, call.host.start(), call.host.bytes());
    call.returns_early = call.blocking;
  } else if (!call.blocking) {
    expose(Hindrance::waits_are_needed);
  }
}

void DeferWaits::before(Call& call) {
  work_.note_entry(call);
  if (!is_on() || call.function == Function::clFlush) return;
  if (read_place_) is_awaited_at_once_[*std::exchange(read_place_, {})] = ends_queue(call);
  if (staged_read_ != nullptr && !ends_queue(call)) settle();
  if (call.is_command()) return before_command(call);
  if (call.function == Function::clSetCommandQueueProperty) return switch_off();
  if (!call.is_wait() || call.queue == nullptr) return settle();
  follow(call.queue);
  call.returns_early = may_defer(call);
}

void DeferWaits::after(Call& call) {
  if (is_on() && call.queue == queue_ && queue_ != nullptr) take_note(call);
  if (call.is_wait() || call.blocking) work_.note_return(call);
}

void DeferWaits::take_note(const Call& call) {
  if (call.status != CL_SUCCESS) return settle();
  if (call.is_command()) last_event_ = call.event == nullptr ? nullptr : *call.event;
  if (call.staging != nullptr && call.traits().work == wire::Work::read) {
    read_target_ = call.host;
    staged_read_ = call.staging;
  }
  if (call.returns_early) {
    hold(call.events);
    has_deferred_finish_ = has_deferred_finish_ || call.function == Function::clFinish;
    ++deferred_;
    has_acted = true;
    // A flush takes microseconds, and pays only if the device can work while the host does.
    if (work_.often_follows(call)) common->keep(recorded<Function::clFlush>()(queue_));
  } else if (ends_queue(call) || call.blocks_for_result()) {
    note_done();
  } else if (call.is_wait() && deferred_ >= most_deferred_) {
    settle();
  }
}

}  // namespace clgap::booster
