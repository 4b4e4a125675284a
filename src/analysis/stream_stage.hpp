#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "analysis/clock/trust_counter.hpp"
#include "analysis/commands/api_call_table.hpp"
#include "analysis/commands/command_placer.hpp"
#include "analysis/commands/command_table.hpp"
#include "analysis/loops/step_call_builder.hpp"
#include "analysis/sampling/long_waits.hpp"
#include "analysis/sampling/sampling_windows.hpp"
#include "analysis/time_stage_runner.hpp"

namespace clgap {

/// The analyser's first half: it goes through the events in their order, counts calls and commands,
/// and hands what they say about time to the time stage.
class StreamStage {
 public:
  StreamStage(const AnalyserOptions& options, TimeStageRunner& next)
      : options_(options), next_(&next) {}

  void on(const RunStarted& started);
  void on(const NameDefined& name);
  void on(const DeviceDefined& device) { placer_.add_device(device.info); }
  void on(const QueueDefined& queue);
  void on(const ShapeDefined& shape) { commands_.add_shape(shape); }
  void on(const Call& call);
  void on(const CommandEnded& ended);
  void on(const ProfilerWork& work);
  void on(const Pause& pause);
  void on(const Loss& loss);
  void on(const Progress& progress);
  void on(const Window& window) { windows_.begin(window); }
  void on(const Holdings& holdings);
  void on(const UnseenFunction& unseen) { trust_.note_unseen(names_[unseen.function]); }
  void on(const RunEnded& ended);
  void on(const Suspended& suspended) { placer_.add_suspend({latest_, suspended.total}); }
  void on(const SiteSeen& seen) { step_calls_.on_site(seen, start_); }
  void on(const SiteNamed& site) { contexts_.add_name(site); }
  void on(const Marked& mark);
  void on(const HostFrameNamed& frame) { add_host_sample(frame); }
  void on(const HostStackSeen& stack) { add_host_sample(stack); }
  void on(const HostSample& sample) { add_host_sample(sample); }
  void on(const HostSamplesMissed& missed) { add_host_sample(missed); }

  void catch_up();
  void finish();
  [[nodiscard]] Reach reach() const {
    return {closed_ - start_, seen_, past_commands_, tracker_.size() > 0};
  }
  [[nodiscard]] const CallContextTable& contexts() const { return contexts_; }

  [[nodiscard]] Summary summary() const;
  void clear();

 private:
  /// Whether what begins at `time` belongs to the part of the run that was asked for.
  [[nodiscard]] bool counts(HostTime time) const { return time >= from_ && time < to_; }
  /// Whether the latest call, or what follows it, belongs in the tables.
  [[nodiscard]] bool tallies(HostTime time) const {
    return options_.repeated ? seen_.calls > options_.repeated->calls : counts(time);
  }

  void add_span(Layer layer, const Span& span);
  /// Returns its number, if the call is one.
  std::uint64_t add_step_call(const Call& call, CommandRowId row_id);
  void on_command(const Call& call, const Command& command, CommandRowId row_id,
                  std::uint64_t step_call);
  void add_host_sample(Event event);
  void keep_horizon();
  bool settle_ended(HostTime progress, bool all);
  void settle_group(TimingFault if_unreported);
  void close(HostTime until);

  AnalyserOptions options_;
  TimeStageRunner* next_;
  Handover handover_;
  Summary facts_;  // what the stream says outright
  Recording recording_;
  NameTable names_;
  std::uint32_t name_count_ = 0;
  CommandTracker tracker_{handover_.spans};
  CommandPlacer placer_{handover_.spans, tracker_};
  CommandTable commands_;
  ApiCallTable calls_;
  TrustCounter trust_;
  SamplingWindows windows_;
  LongWaits long_waits_;
  CallContextTable contexts_;
  StepCallBuilder step_calls_{contexts_, options_.iteration.has_value()};
  CommandTracker::Group group_;

  HostTime start_;
  HostTime from_ = HostTime::min();
  HostTime to_ = HostTime::max();
  HostTime closed_;
  HostTime progress_;
  bool has_spared_few_ = false;  // at the last `catch_up`
  HostTime latest_;
  std::optional<HostTime> end_;
  std::uint64_t spans_added_ = 0;
  Counted seen_;
  /// For each group of commands that reaches past the closed time: its end, and the commands up to
  /// it.
  std::deque<std::pair<HostTime, std::uint64_t>> group_ends_;
  std::uint64_t past_commands_ = 0;
};

}  // namespace clgap
