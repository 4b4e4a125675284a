#include "analysis/commands/command_tracker.hpp"

#include <algorithm>
#include <utility>

namespace clgap {
namespace {

/// The clocks are fitted anew after this many commands or this much time.
constexpr std::size_t fit_commands = 1024;
constexpr Nanos fit_time = std::chrono::seconds(1);

constexpr std::size_t most_overdue = 4096;
constexpr std::size_t most_releases = 65536;

}  // namespace

TrackedCommand* CommandTracker::find(CommandId id) {
  return commands_.holds(index_of(id)) ? &commands_[index_of(id)] : nullptr;
}

void CommandTracker::on_enqueue(const Call& call, const Command& command, CommandRowId row_id,
                                SampleWeight sample, std::uint64_t step_call) {
  Queue& queue = queues_.at(index_of(command.queue));
  queue.running.add() = CommandId{commands_.end_number()};
  queue.last_row_id = row_id;
  // Field by field, so that the list of an earlier command in this place keeps its room.
  TrackedCommand& it = commands_.add();
  it.command = command;
  it.row_id = row_id;
  it.sample = sample;
  it.step_call = step_call;
  it.entry = call.entry;
  it.exit = call.exit;
  it.done = it.awaited = TrackedCommand::not_known;
  it.reported = it.waited_alone = false;
  it.status = 0;
  it.stamps.reset();
  it.wait.reset();
  it.dependencies.clear();
  if (!call.awaited.empty()) it.dependencies = call.awaited;
  if (!command.blocking) return;
  spans_->add(Layer::waiting, {call.entry, call.exit});
  if (command.type != CommandType::write || !command.timed) {
    on_wait(call);
    return;
  }
  // A blocking write may return as soon as the driver has its own copy, so it bounds no stamp.
  it.wait = waits_.end_number();
  waits_.add() = {.completion = {call.entry, call.exit, row_id}, .unsettled = 1};
}

[[gnu::flatten, gnu::noinline]] void CommandTracker::on_wait(const Call& call) {
  if (call.status != 0) return;
  const std::uint64_t wait = waits_.end_number();
  waits_.add() = {.completion = {call.entry, call.exit}};
  if (call.command) {
    implied_.push_back(CommandId{commands_.last_number()});
  } else if (!call.awaited.empty()) {
    implied_.assign(call.awaited.begin(), call.awaited.end());
  }
  if (call.finished) {
    Queue& queue = queues_.at(index_of(*call.finished));
    waits_.back().completion.row_id = queue.last_row_id;
    drain(queue, call.entry, call.exit);
  } else if (const TrackedCommand* last = implied_.empty() ? nullptr : find(implied_.back())) {
    waits_.back().completion.row_id = last->row_id;
  }
  mark_implied(call.exit, wait);
  if (waits_.back().unsettled == 1) last_awaited_->waited_alone = true;
  if (waits_.back().unsettled == 0) {
    spans_->add(Layer::completion, waits_.back().completion);
    waits_.pop_back();
  }
}

void CommandTracker::on_loss() {
  for (auto i = commands_.first_number() + ended_; i < commands_.end_number(); ++i)
    commands_[i].reported = true;
}

[[gnu::noinline]] void CommandTracker::on_release(const Call& call) {
  releases_.insert(std::ranges::upper_bound(releases_, call.entry), call.entry);
  if (releases_.size() > most_releases) releases_.pop_front();
}

[[gnu::noinline]] TrackedCommand* CommandTracker::take_overdue(const CommandEnded& ended) {
  if (ended.polled) return nullptr;
  auto node = overdue_.extract(ended.command);
  if (!node) return nullptr;
  TrackedCommand& command = late_.emplace_back(std::move(node.mapped()));
  Queue& queue = queues_[index_of(command.command.queue)];
  if (queue.overdue_count > 0) --queue.overdue_count;
  if (queue.overdue_count == 0) end_overdue(queue, ended.seen);
  return &command;
}

void CommandTracker::on_ended(const CommandEnded& ended) {
  TrackedCommand* command = find(ended.command);
  if (command == nullptr) {
    command = take_overdue(ended);
    if (command == nullptr) return;
  } else if (ended.status >= 0 && command->done == TrackedCommand::not_known) {
    // A command can fail while those ahead of it still run, so a failure implies nothing.
    implied_.push_back(ended.command);
    mark_implied(ended.seen, std::nullopt);
  }
  command->done = std::min(command->done, std::max(ended.seen, command->entry));
  command->reported = command->reported || !ended.polled;
  command->status = ended.status;
  if (ended.stamps) command->stamps = ended.stamps;
}

void CommandTracker::drain(Queue& queue, HostTime enqueued_by, HostTime time) {
  // Another thread's command counts only if its call had returned: else it may have come later.
  for (; !queue.running.empty(); queue.running.pop_front()) {
    const TrackedCommand* command = find(queue.running.front());
    if (command == nullptr) continue;
    if (command->exit > enqueued_by) break;
    implied_.push_back(queue.running.front());
  }
  end_overdue(queue, time);
}

void CommandTracker::mark_implied(HostTime time, std::optional<std::uint64_t> wait) {
  while (!implied_.empty()) {
    TrackedCommand* command = find(implied_.back());
    implied_.pop_back();
    if (command == nullptr) continue;
    const bool news = command->done == TrackedCommand::not_known;
    command->done = std::min(command->done, std::max(time, command->entry));
    if (wait && !command->wait) {
      command->wait = wait;
      command->awaited = waits_.back().completion.begin;
      ++waits_.back().unsettled;
      last_awaited_ = command;
    }
    if (!news) continue;
    for (const CommandId id : command->dependencies) implied_.push_back(id);
    Queue& queue = queues_[index_of(command->command.queue)];
    if (!queue.defined.out_of_order || command->command.fence) {
      drain(queue, command->entry, time);
    }
  }
}

TrackedCommand& CommandTracker::pop_oldest() {
  TrackedCommand& command = commands_.front();
  auto& running = queues_[index_of(command.command.queue)].running;
  if (!running.empty() && index_of(running.front()) == commands_.first_number())
    running.pop_front();
  commands_.pop_front();
  if (ended_ > 0) --ended_;
  return command;
}

bool CommandTracker::take_ended(HostTime progress, bool all, Group& group) {
  const auto has_ended = [&](const TrackedCommand& command) {
    return command.done <= progress && (command.reported || !command.command.timed);
  };
  const auto next = [&]() -> const TrackedCommand& {
    return commands_[commands_.first_number() + ended_];
  };
  const auto group_is_full = [&] {
    return ended_ == fit_commands || (ended_ > 0 && ended_ < commands_.size() &&
                                      next().entry - commands_.front().entry >= fit_time);
  };
  while (!group_is_full() && ended_ < commands_.size() && has_ended(next())) ++ended_;
  const bool due = all || group_is_full() || !late_.empty() ||
                   (ended_ > 0 && progress - commands_.front().entry >= fit_time);
  group.clear();
  if (!due) return false;
  taken_ = std::exchange(late_, {});
  for (TrackedCommand& command : taken_) group.push_back(&command);
  while (ended_ > 0) group.push_back(&pop_oldest());
  return !group.empty();
}

TrackedCommand* CommandTracker::give_up_oldest() {
  const CommandId id{commands_.first_number()};
  TrackedCommand& command = pop_oldest();
  if (command.done != TrackedCommand::not_known) return &command;
  if (released(command, HostTime::max())) {
    Queue& queue = queues_[index_of(command.command.queue)];
    if (!queue.overdue) queue.overdue = Span{command.entry, command.entry, command.row_id};
    ++queue.overdue_count;
  }
  if (!command.command.timed || overdue_.size() == most_overdue) return &command;
  overdue_.emplace(id, std::move(command));
  return nullptr;
}

void CommandTracker::take_rest(HostTime end, Group& group) {
  group.clear();
  taken_.clear();
  for (auto& entry : std::exchange(overdue_, {})) taken_.push_back(std::move(entry.second));
  for (TrackedCommand& command : taken_) group.push_back(&command);
  while (!commands_.empty()) group.push_back(&pop_oldest());
  extend_overdue(end);
}

void CommandTracker::end_overdue(Queue& queue, HostTime time) {
  if (!queue.overdue) return;
  spans_->add(Layer::unknown, {queue.overdue->begin, time, queue.overdue->row_id});
  queue.overdue.reset();
  queue.overdue_count = 0;
}

void CommandTracker::extend_overdue(HostTime until) {
  for (Queue& queue : queues_) {
    if (!queue.overdue || queue.overdue->begin >= until) continue;
    spans_->add(Layer::unknown, {queue.overdue->begin, until, queue.overdue->row_id});
    queue.overdue->begin = until;
  }
}

void CommandTracker::settle(const TrackedCommand& command, HostTime end) {
  if (!command.wait) return;
  Wait& wait = waits_[*command.wait];
  if (end >= wait.completion.begin) {
    wait.completion.begin = end;
    wait.completion.row_id = command.row_id;
  }
  if (--wait.unsettled == 0) spans_->add(Layer::completion, wait.completion);
  while (!waits_.empty() && waits_.front().unsettled == 0) waits_.pop_front();
}

std::optional<HostTime> CommandTracker::released(const TrackedCommand& command,
                                                 HostTime latest) const {
  if (!command.command.held) return command.entry;
  const auto after = std::ranges::upper_bound(releases_, latest);
  if (after == releases_.begin() || *std::prev(after) < command.entry) return std::nullopt;
  return *std::prev(after);
}

std::optional<HostTime> CommandTracker::first_release(const TrackedCommand& command) const {
  if (!command.command.held) return std::nullopt;
  const auto first = std::ranges::lower_bound(releases_, command.entry);
  return first == releases_.end() || *first > command.done ? std::nullopt : std::optional(*first);
}

HostTime CommandTracker::earliest_entry() const {
  // Commands are in the order of their calls' returns, so another thread's may have begun earlier.
  HostTime earliest = HostTime::max();
  for (auto i = commands_.first_number(); i < commands_.end_number(); ++i)
    earliest = std::min(earliest, commands_[i].entry);
  for (auto i = waits_.first_number(); i < waits_.end_number(); ++i)
    earliest = std::min(earliest, waits_[i].completion.begin);
  return earliest;
}

}  // namespace clgap
