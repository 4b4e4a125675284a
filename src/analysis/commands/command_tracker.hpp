#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "analysis/timeline/tracked_command.hpp"
#include "base/ring.hpp"

namespace clgap {

/// Follows commands until the host knows that they ended: from waits, from the order of their
/// queues and from their dependencies. It writes the spans that follow from that alone.
class CommandTracker {
 public:
  /// Commands that have left the tracker. They are good until it is next told of an event.
  using Group = std::vector<TrackedCommand*>;

  explicit CommandTracker(SpanBatch& spans) : spans_(&spans) {}

  void add_queue(const QueueDefined& queue) { queues_.push_back({.defined = queue}); }
  [[nodiscard]] const QueueDefined& queue(QueueId id) const {
    return queues_[index_of(id)].defined;
  }

  void on_enqueue(const Call& call, const Command& command, CommandRowId row_id,
                  SampleWeight sample, std::uint64_t step_call);
  void on_wait(const Call& call);
  /// The stamps of any command may have been among lost records, so none are waited for.
  void on_loss();
  void on_release(const Call& call);
  void on_ended(const CommandEnded& ended);

  /// Moves the oldest commands that had ended before `progress` into `group`, once there are enough
  /// of them for a clock fit or `all` is set. Returns whether there were.
  bool take_ended(HostTime progress, bool all, Group& group);

  /// Stops waiting for the oldest command, whose time is unknown until it is seen to end. Returns
  /// it, unless it is kept aside for stamps that may still come.
  TrackedCommand* give_up_oldest();

  /// Moves every command that is left into `group`.
  void take_rest(HostTime end, Group& group);

  /// Tells the wait that covered `command` when it ended.
  void settle(const TrackedCommand& command, HostTime end);

  /// When `command` became free to run, given that it had started by `latest`. Nothing if no user
  /// event was set in time to release it.
  [[nodiscard]] std::optional<HostTime> released(const TrackedCommand& command,
                                                 HostTime latest) const;
  /// It cannot have started before this.
  [[nodiscard]] std::optional<HostTime> first_release(const TrackedCommand& command) const;

  /// Writes the unknown time of commands that were given up, as far as `until`.
  void extend_overdue(HostTime until);

  [[nodiscard]] std::size_t size() const { return commands_.size(); }
  /// No command that is still followed can add a span before this time.
  [[nodiscard]] HostTime earliest_entry() const;

 private:
  struct Queue {
    QueueDefined defined;
    Ring<CommandId> running;  // not known to have ended, oldest first
    CommandRowId last_row_id = CommandRowId::none;
    std::optional<Span> overdue;
    std::size_t overdue_count = 0;
  };
  struct Wait {
    Span completion;  // begins at the latest end seen so far
    std::size_t unsettled = 0;
  };

  TrackedCommand* find(CommandId id);
  TrackedCommand* take_overdue(const CommandEnded& ended);
  /// Marks the commands in `implied_`, and all that must have ended before them, as done by `time`.
  void mark_implied(HostTime time, std::optional<std::uint64_t> wait);
  void drain(Queue& queue, HostTime enqueued_by, HostTime time);
  void end_overdue(Queue& queue, HostTime time);
  TrackedCommand& pop_oldest();

  SpanBatch* spans_;
  std::vector<Queue> queues_;
  Ring<TrackedCommand> commands_;  // by id
  std::size_t ended_ = 0;          // this many of the oldest are known to have ended
  std::map<CommandId, TrackedCommand> overdue_;
  std::vector<TrackedCommand> late_;   // overdue, and ended after all
  std::vector<TrackedCommand> taken_;  // those of the last group that were overdue
  Ring<Wait> waits_;
  std::vector<CommandId> implied_;
  TrackedCommand* last_awaited_ = nullptr;  // by the wait in hand
  std::deque<HostTime> releases_;
};

}  // namespace clgap
