#include "analysis/analyser.hpp"

#include <algorithm>
#include <functional>

#include "analysis/command_tally.hpp"
#include "analysis/command_tracker.hpp"
#include "analysis/ledger_keeper.hpp"
#include "analysis/stamp_judge.hpp"
#include "analysis/trust_log.hpp"

namespace clgap {
namespace {

/// One device's own share of the time.
struct DeviceTime {
  DeviceInfo info;
  SpanQueue work;
  SpanQueue work_or_unknown;
  Nanos busy{};
  Nanos not_idle{};
  HostTime last_end;
  bool used = false;
  bool measured = false;
};

Layer layer_of(CallRole role) {
  switch (role) {
    case CallRole::enqueue: return Layer::enqueue;
    case CallRole::build: return Layer::build;
    case CallRole::wait: return Layer::waiting;
    default: return Layer::api;
  }
}

}  // namespace

class Analyser::State {
 public:
  explicit State(const AnalyserOptions& options) : options_(options) {}

  void operator()(const RunStarted& started) {
    run_.name = started.name;
    run_.host = started.host;
    run_.pid = started.pid;
    run_.rank = started.rank;
    run_.startup_ns = started.startup.count();
    timeline_.start_at(started.at);
    latest_ = progress_ = started.at;
  }
  void operator()(const NameDefined& name) { names_.add(name); }
  void operator()(const DeviceDefined& device) {
    devices_.push_back({.info = device.info});
    judges_.emplace_back(device.info);
  }
  void operator()(const QueueDefined& queue) { tracker_.add_queue(queue); }
  void operator()(const Call& call);
  void operator()(const CommandEnded& ended) {
    tracker_.on_ended(ended);
    latest_ = std::max(latest_, ended.seen);
  }
  void operator()(const ProfilerWork& work) { add_span(Layer::profiler, {work.begin, work.end}); }
  void operator()(const Pause& pause) { add_span(Layer::paused, {pause.begin, pause.end}); }
  void operator()(const Loss& loss) {
    trust_.note_loss(loss.records);
    add_span(Layer::unknown, {loss.begin, loss.end});
    for (DeviceTime& device : devices_) device.work_or_unknown.add({loss.begin, loss.end});
  }
  void operator()(const Progress& progress) {
    progress_ = std::max(progress_, progress.until);
    const bool settled = settle_ended(progress_, false);
    if (settled || tracker_.size() == 0) close(std::min(progress_, tracker_.earliest_entry()));
  }
  void operator()(const RunEnded& ended) {
    end_ = ended.at;
    if (ended.cpu) run_.cpu_ns = ended.cpu->count();
    run_.complete = ended.complete;
  }

  Run finish();

 private:
  void add_span(Layer layer, const Span& span) {
    timeline_.add(layer, span);
    latest_ = std::max(latest_, span.end);
    constexpr std::uint64_t spans_between_checks = 64;
    if (++spans_added_ % spans_between_checks == 0) keep_horizon();
  }
  void keep_horizon();
  bool settle_ended(HostTime progress, bool all);
  void settle_batch(Doubt if_unreported);
  void place(const TrackedCommand& command);
  void close(HostTime until);
  void report_gaps();

  AnalyserOptions options_;
  Run run_;
  NameTable names_;
  Timeline timeline_;
  CommandTracker tracker_{timeline_};
  LedgerKeeper keeper_;
  CommandTally commands_;
  TrustLog trust_;
  std::vector<DeviceTime> devices_;
  std::vector<StampJudge> judges_;  // by device
  std::vector<CallStats> calls_;    // by name
  std::vector<TrackedCommand> batch_;
  std::vector<StampJudge::Case> cases_;
  HostTime progress_;
  HostTime latest_;
  std::optional<HostTime> end_;
  Nanos clock_error_{};
  std::uint64_t spans_added_ = 0;
};

void Analyser::State::operator()(const Call& call) {
  if (index_of(call.function) >= calls_.size()) calls_.resize(index_of(call.function) + 1);
  CallStats& stats = calls_[index_of(call.function)];
  const std::int64_t length_ns = (call.exit - call.entry).count();
  ++stats.count;
  stats.total_ns += length_ns;
  stats.max_ns = std::max(stats.max_ns, length_ns);
  if (call.status != 0) {
    ++stats.failed;
    if (call.role == CallRole::enqueue) trust_.note_failure(names_[call.function], call.status);
  }

  Owner owner = Owner::none;
  if (call.command) {
    owner = commands_.row_for(*call.command, names_);
    tracker_.on_enqueue(call, *call.command, owner);
  }
  if (call.role == CallRole::release) tracker_.on_release(call);
  if (call.role == CallRole::wait) tracker_.on_wait(call);
  add_span(layer_of(call.role), {call.entry, call.exit, owner});
}

void Analyser::State::keep_horizon() {
  const bool many_spans = timeline_.open_spans() > options_.most_spans;
  if (!many_spans && tracker_.size() <= options_.most_commands) return;
  // Going down to half keeps this rare.
  const std::size_t keep = many_spans ? 0 : options_.most_commands / 2;
  while (tracker_.size() > keep) {
    if (settle_ended(latest_, true)) continue;
    if (std::optional<TrackedCommand> command = tracker_.give_up_oldest()) {
      batch_.push_back(std::move(*command));
      settle_batch(Doubt::overdue);
    }
  }
  close(std::min(latest_, tracker_.earliest_entry()));
}

bool Analyser::State::settle_ended(HostTime progress, bool all) {
  bool any = false;
  for (; tracker_.take_ended(progress, all, batch_); any = true) settle_batch(Doubt::no_stamps);
  return any;
}

void Analyser::State::settle_batch(Doubt if_unreported) {
  for (TrackedCommand& command : batch_) {
    command.placement = {.doubt = command.reported ? Doubt::no_stamps : if_unreported};
    if (if_unreported == Doubt::unfinished && command.done == TrackedCommand::not_known) {
      command.done = std::max(latest_, command.entry);
    }
  }
  for (std::uint32_t device = 0; device < judges_.size(); ++device) {
    cases_.clear();
    for (TrackedCommand& command : batch_) {
      const QueueDefined& queue = tracker_.queue(command.command.queue);
      if (command.stamps && command.status >= 0 && queue.device == DeviceId{device}) {
        cases_.push_back({&command, *command.stamps, !queue.out_of_order});
      }
    }
    if (!cases_.empty()) judges_[device].judge(cases_);
  }
  for (const TrackedCommand& command : batch_) {
    place(command);
    commands_.add(command);
    trust_.note(command, commands_.name(command.owner));
  }
}

void Analyser::State::place(const TrackedCommand& command) {
  const Placement& placement = command.placement;
  DeviceTime& device = devices_.at(index_of(tracker_.queue(command.command.queue).device));
  const bool works = does_work(command.command.type);
  device.used = device.used || works;
  tracker_.settle(command, placement.has_queueing ? placement.end : command.done);

  if (placement.has_span && works) {
    const Span span{placement.start, placement.end, command.owner};
    timeline_.add(command.command.type == CommandType::kernel ? Layer::kernel : Layer::transfer,
                  span);
    device.work.add(span);
    device.work_or_unknown.add(span);
    device.measured = true;
    // An error in the offset moves time between classes only where the device starts from idle.
    if (!placement.has_queueing || placement.queued > device.last_end) {
      clock_error_ += placement.error;
    }
    device.last_end = std::max(device.last_end, placement.end);
  }

  if (placement.has_queueing) {
    const HostTime free = tracker_.released(command, placement.start).value_or(command.entry);
    timeline_.add(Layer::dispatch, {std::max(placement.queued, free),
                                    works ? placement.start : placement.end, command.owner});
  } else if (command.done != TrackedCommand::not_known) {
    // A held command that no wait covered and nothing released never became outstanding.
    const HostTime never = command.reported || command.wait ? command.entry : command.done;
    const Span span{tracker_.released(command, command.done).value_or(never), command.done,
                    command.owner};
    timeline_.add(Layer::unknown, span);
    if (!placement.has_span && works) device.work_or_unknown.add(span);
  }
}

void Analyser::State::close(HostTime until) {
  if (until <= timeline_.closed()) return;
  tracker_.extend_overdue(until);
  for (DeviceTime& device : devices_) {
    for (auto [spans, total] : {std::pair{&device.work, &device.busy},
                                std::pair{&device.work_or_unknown, &device.not_idle}}) {
      spans->prepare();
      *total += spans->covered(timeline_.closed(), until);
    }
  }
  timeline_.close(until, [this](const Slice& slice) { keeper_.book(slice); });
}

void Analyser::State::report_gaps() {
  const auto name = [this](Owner owner) -> std::optional<std::string> {
    if (owner == Owner::none) return std::nullopt;
    return commands_.name(owner);
  };
  for (const IdleStretch& gap : keeper_.longest_gaps()) {
    run_.gaps.push_back({.start_ns = gap.start_ns,
                         .duration_ns = gap.duration_ns,
                         .cause = largest_class(gap.ledger),
                         .after = name(gap.after),
                         .before = name(gap.before)});
  }
}

Run Analyser::State::finish() {
  latest_ = end_.value_or(latest_);
  const HostTime unbounded = TrackedCommand::not_known - Nanos(1);
  settle_ended(unbounded, true);
  tracker_.take_rest(latest_, batch_);
  settle_batch(Doubt::unfinished);
  close(latest_);

  run_.ledger = keeper_.ledger();
  run_.wall_ns = total_ns(run_.ledger);
  run_.ledger_error_ns = std::min(clock_error_.count(), run_.wall_ns);
  run_.trust = trust_.verdict(judges_);
  run_.lost = trust_.lost();
  run_.complete = run_.complete && run_.lost == 0;
  commands_.report(keeper_, run_);
  report_gaps();
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    const DeviceTime& device = devices_[i];
    DeviceUse use{.info = device.info, .clock = judges_[i].quality()};
    if (device.measured || !device.used) {
      use.busy_ns = device.busy.count();
      use.idle_ns = std::max<std::int64_t>(run_.wall_ns - device.not_idle.count(), 0);
    }
    run_.devices.push_back(std::move(use));
  }
  for (std::uint32_t i = 0; i < calls_.size(); ++i) {
    if (calls_[i].count == 0) continue;
    run_.calls.emplace_back(calls_[i]).name = names_[NameId{i}];
  }
  std::ranges::stable_sort(run_.calls, std::greater{}, &CallStats::total_ns);
  return std::move(run_);
}

Analyser::Analyser(const AnalyserOptions& options) : state_(std::make_unique<State>(options)) {}
Analyser::~Analyser() = default;
void Analyser::consume(const Event& event) { std::visit(*state_, event); }
Run Analyser::finish() { return state_->finish(); }

}  // namespace clgap
