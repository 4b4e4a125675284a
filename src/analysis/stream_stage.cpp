#include "analysis/stream_stage.hpp"

#include <algorithm>

#include "analysis/observer.hpp"

namespace clgap {
namespace {

Layer layer_of(CallRole role) {
  switch (role) {
    case CallRole::enqueue: return Layer::enqueue;
    case CallRole::build: return Layer::build;
    case CallRole::wait: return Layer::waiting;
    default: return Layer::api;
  }
}

/// Beside builds, drivers compile when a kernel is made or first launched, or asked for binaries.
bool may_compile(const Call& call) {
  using enum CallPurpose;
  return call.command
             ? call.command->first_launch
             : call.repeats == 1 && (call.purpose == make_kernel || call.purpose == ask_kernel ||
                                     call.purpose == ask_program);
}

}  // namespace

void StreamStage::on(const RunStarted& started) {
  facts_.name = started.name;
  facts_.host = started.host;
  facts_.pid = started.pid;
  facts_.rank = started.rank;
  facts_.startup_ns = started.startup.count();
  facts_.clock_start_ns = started.at.time_since_epoch().count();
  if (const std::optional<RecorderSettings>& settings = started.recorder) {
    facts_.recording.emplace();
    recording_.timing = settings->timing;
    recording_.budget_ratio = static_cast<double>(settings->budget_ppm) / 1e6;
    recording_.clock = settings->clock;
  }
  start_ = closed_ = latest_ = progress_ = started.at;
  if (options_.from) from_ = started.at + *options_.from;
  if (options_.to) to_ = started.at + *options_.to;
}

void StreamStage::on(const NameDefined& name) {
  if (name.text == options_.iteration) step_calls_.count_by(NameId{name_count_});
  ++name_count_;
  names_.add(name);
  handover_.names.push_back(name);
}

void StreamStage::on(const QueueDefined& queue) {
  tracker_.add_queue(queue);
  commands_.add_queue(queue);
}

void StreamStage::add_span(Layer layer, const Span& span) {
  handover_.spans.add(layer, span);
  latest_ = std::max(latest_, span.end);
  constexpr std::uint64_t spans_between_checks = 64;
  if (++spans_added_ % spans_between_checks == 0) keep_horizon();
}

std::uint64_t StreamStage::add_step_call(const Call& call, CommandRowId row_id) {
  constexpr std::uint64_t no_step_call = UINT64_MAX;
  if (!call.command && (call.role != CallRole::wait || call.status != 0)) {
    step_calls_.on_other(call);
    return no_step_call;
  }
  const CommandKey command_key =
      call.command
          ? command_key_of(row_id, call.command->type, tracker_.queue(call.command->queue).device)
          : CommandKey::none;
  StepCallBatch& batch = handover_.step_calls;
  step_calls_.on_enqueue_or_wait(call, command_key, batch.calls.emplace_back());
  if (counts(call.entry)) return batch.end_number() - 1;
  batch.calls.pop_back();
  return no_step_call;
}

void StreamStage::on_command(const Call& call, const Command& command, CommandRowId row_id,
                             std::uint64_t step_call) {
  tracker_.on_enqueue(call, command, row_id, windows_.sample(command), step_call);
  windows_.count(command);
  if (!tallies(call.entry)) return;
  if (command.idle_profiling) ++recording_.idle_profiled_commands;
  if (!command.timed) return;
  ++recording_.timed_commands;
  if (command.own_profiling) ++recording_.own_profiled_commands;
  if (command.own_event && !command.own_profiling) ++recording_.own_event_commands;
}

[[gnu::flatten, gnu::noinline]] void StreamStage::on(const Call& call) {
  ++seen_.calls;
  const bool counted = tallies(call.entry);
  if (counted) calls_.add(call);
  if (counted && call.status != 0 && call.role == CallRole::enqueue)
    trust_.note_failure(names_[call.function], call.status);
  const CommandRowId row_id =
      call.command ? commands_.row_for(*call.command, names_) : CommandRowId::none;
  const std::uint64_t step_call = add_step_call(call, row_id);
  if (call.exit > from_ && call.entry < to_) handover_.excerpts.add(call);
  if (counted && options_.observer != nullptr) options_.observer->on_call(call, step_call);
  if (call.command) on_command(call, *call.command, row_id, step_call);
  if (call.role == CallRole::release) tracker_.on_release(call);
  if (call.role == CallRole::wait) tracker_.on_wait(call);
  if (call.exit - call.entry >= shortest_compile && may_compile(call)) [[unlikely]] {
    handover_.spans.add(call.command ? Layer::compiling_enqueue : Layer::compiling_api,
                        {call.entry, call.exit, row_id});
  }
  add_span(layer_of(call.role), {call.entry, call.exit, row_id});
}

void StreamStage::on(const CommandEnded& ended) {
  tracker_.on_ended(ended);
  latest_ = std::max(latest_, ended.seen);
  if (!ended.polled) return;
  std::vector<StepCall>& calls = handover_.step_calls.calls;
  if (!step_calls_.on_poll(ended, calls.emplace_back()) || !counts(ended.seen)) calls.pop_back();
}

void StreamStage::on(const ProfilerWork& work) {
  if (tallies(work.begin)) recording_.harvest_ns += (work.end - work.begin).count();
  step_calls_.leave_out(work.end - work.begin);
  add_span(Layer::profiler, {work.begin, work.end});
}

void StreamStage::on(const Pause& pause) {
  for (HostTime* limit : {&from_, &to_}) {
    if (*limit > pause.begin && *limit != HostTime::max()) *limit += pause.end - pause.begin;
  }
  step_calls_.leave_out(pause.end - pause.begin);
  add_span(Layer::paused, {pause.begin, pause.end});
}

void StreamStage::on(const Loss& loss) {
  if (options_.repeated || (loss.end >= from_ && loss.begin < to_)) trust_.note_loss(loss.records);
  tracker_.on_loss();
  handover_.marks.push_back({{.at = loss.begin}, true});
  placer_.add_loss({loss.begin, loss.end});
  add_span(Layer::unknown, {loss.begin, loss.end});
}

void StreamStage::on(const Progress& progress) {
  progress_ = std::max(progress_, progress.until);
  const bool settled = settle_ended(progress_, false);
  if (settled || tracker_.size() == 0) close(std::min(progress_, tracker_.earliest_entry()));
}

void StreamStage::on(const Holdings& holdings) {
  if (holdings.at >= to_) return;
  recording_.live_buffer_bytes = holdings.buffer_bytes;
  recording_.peak_buffer_bytes = holdings.peak_buffer_bytes;
  recording_.live_events = holdings.events;
  recording_.peak_events = holdings.peak_events;
}

void StreamStage::on(const Marked& mark) {
  if (mark.kind == Marked::Kind::iteration && mark.name) step_calls_.on_iteration(mark);
  handover_.marks.push_back({mark});
  latest_ = std::max(latest_, mark.at);
  constexpr std::size_t marks_between_checks = 16;
  if (handover_.marks.size() % marks_between_checks == 0) keep_horizon();
}

void StreamStage::add_host_sample(Event event) {
  constexpr std::size_t most_unhanded = 4096;
  handover_.host_samples.push_back(std::move(event));
  if (handover_.host_samples.size() >= most_unhanded) close(closed_);
}

void StreamStage::on(const RunEnded& ended) {
  const bool from_the_start = !options_.from || options_.repeated;
  end_ = ended.at;
  if (ended.cpu && from_the_start && !options_.to) facts_.cpu_ns = ended.cpu->count();
  facts_.complete = ended.complete;
  recording_.call_cost_ns = static_cast<double>(ended.call_cost_ps) / 1000;
  recording_.launch_cost_ns = ended.launch_cost.count();
  recording_.signal = ended.signal;
  recording_.exited = ended.exited;
  if (from_the_start) recording_.set_up_ns = ended.set_up.count();
  if (ended.unfinished_call) recording_.unfinished_call = names_[*ended.unfinished_call];
}

[[gnu::noinline]] void StreamStage::keep_horizon() {
  const bool many_spans = next_->has_more_waiting(handover_, options_.most_spans);
  if (!many_spans && tracker_.size() <= options_.most_commands) return;
  // Going down to half keeps this rare.
  const std::size_t keep = many_spans ? 0 : options_.most_commands / 2;
  while (tracker_.size() > keep) {
    if (settle_ended(latest_, true)) continue;
    if (TrackedCommand* command = tracker_.give_up_oldest()) {
      group_.push_back(command);
      settle_group(TimingFault::overdue);
    }
  }
  close(std::min(latest_, tracker_.earliest_entry()));
}

[[gnu::noinline]] bool StreamStage::settle_ended(HostTime progress, bool all) {
  bool any = false;
  for (; tracker_.take_ended(progress, all, group_); any = true)
    settle_group(TimingFault::no_stamps);
  return any;
}

[[gnu::flatten, gnu::noinline]] void StreamStage::settle_group(TimingFault if_unreported) {
  for (TrackedCommand* command : group_) {
    command->placement = {.fault = command->reported ? TimingFault::no_stamps : if_unreported};
    if (if_unreported == TimingFault::unfinished && command->done == TrackedCommand::not_known)
      command->done = std::max(latest_, command->entry);
  }
  placer_.validate(group_);
  HostTime last_end = group_ends_.empty() ? start_ : group_ends_.back().first;
  for (TrackedCommand* member : group_) {
    if (member->waited_alone) long_waits_.sort_out(*member);
    const TrackedCommand& command = *member;
    const Placement& placement = command.placement;
    ++seen_.commands;
    if (command.done != TrackedCommand::not_known) last_end = std::max(last_end, command.done);
    const bool counted =
        options_.repeated ? seen_.commands > options_.repeated->commands : counts(command.entry);
    const bool estimated = placer_.place(command, counted);
    if (placement.end > from_ && command.entry < to_) handover_.excerpts.add(command);
    if (!counted) continue;
    if (options_.observer != nullptr) options_.observer->on_command(command);
    commands_.add(command, estimated);
    if (placement.has_duration) {
      handover_.step_calls.add_duration({command.step_call, 1 + command.sample.weight(),
                                         (placement.end - placement.start).count()});
    }
    trust_.note(command, commands_.name(command.row_id), estimated);
  }
  if (!group_ends_.empty() && group_ends_.back().first == last_end) group_ends_.pop_back();
  group_ends_.emplace_back(last_end, seen_.commands);
}

[[gnu::noinline]] void StreamStage::close(HostTime until) {
  until = std::max(until, closed_);
  for (; !group_ends_.empty() && group_ends_.front().first <= until; group_ends_.pop_front())
    past_commands_ = group_ends_.front().second;
  if (until > closed_) {
    tracker_.extend_overdue(until);
    const HostTime from = std::clamp(from_, closed_, until);
    const HostTime to = std::clamp(to_, from, until);
    handover_.spans.add(Layer::paused, {closed_, from});
    handover_.spans.add(Layer::paused, {to, until});
    placer_.close(from, to);
    placer_.close(until, until);
  }
  handover_.start = start_;
  handover_.from = from_;
  handover_.to = to_;
  handover_.until = closed_ = until;
  const std::uint64_t step_calls = handover_.step_calls.end_number();
  next_->hand_over(handover_);
  handover_.step_calls.first_number = step_calls;
}

void StreamStage::catch_up() {
  // A few commands alone may fit the clocks loosely, so they get until the next time to be joined.
  constexpr std::size_t enough_to_fit = 8;
  const bool are_few = tracker_.size() > 0 && tracker_.size() < enough_to_fit;
  has_spared_few_ = are_few && !has_spared_few_;
  settle_ended(progress_, !has_spared_few_);
  close(std::min(progress_, tracker_.earliest_entry()));
}

void StreamStage::finish() {
  latest_ = end_.value_or(latest_);
  settle_ended(TrackedCommand::not_known - Nanos(1), true);
  tracker_.take_rest(latest_, group_);
  settle_group(TimingFault::unfinished);
  close(latest_);
}

Summary StreamStage::summary() const {
  Summary all = facts_;
  if (all.recording) all.recording = recording_;
  commands_.summarise(all);
  calls_.summarise(names_, all);
  placer_.summarise(all);
  trust_.summarise(all);
  windows_.summarise(all);
  contexts_.summarise(names_, all);
  step_calls_.summarise(all);
  // Polling is summed over the whole stream.
  if (options_.from || options_.to) all.loops.polling_ns = 0;
  return all;
}

void StreamStage::clear() {
  recording_.timed_commands = recording_.own_profiled_commands = 0;
  recording_.own_event_commands = recording_.idle_profiled_commands = 0;
  recording_.harvest_ns = 0;
  commands_.clear();
  calls_.clear();
  placer_.clear();
  trust_.clear();
  windows_.clear();
  contexts_.clear();
  step_calls_.clear();
}

}  // namespace clgap
