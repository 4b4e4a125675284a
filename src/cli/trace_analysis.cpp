#include "cli/trace_analysis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "advice/findings.hpp"
#include "analysis/observer.hpp"
#include "analysis/recording_cost.hpp"
#include "analysis/run_difference.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "report/json_reader.hpp"
#include "trace/trace_reader.hpp"

namespace clgap::cli {
namespace {

constexpr std::size_t most_runs = 100'000;

/// One run of a trace: its events and, past the cap on those, its summaries.
class RunAnalysis final : public EventSink {
 public:
  RunAnalysis(const AnalyserOptions& options, std::unique_ptr<RunObserver> observer)
      : options_(options), observer_(std::move(observer)) {
    options_.observer = observer_.get();
    analyser_ = std::make_unique<Analyser>(options_);
    if (options.from) before_ = std::make_unique<Analyser>(AnalyserOptions{.to = options.from});
  }

  void consume(const Event& event) override {
    if (!analyser_) throw MalformedBlock();
    started_ = true;
    analyser_->consume(event);
    if (before_) before_->consume(event);
    // A job of many processes needs only one analyser at a time.
    if (std::holds_alternative<RunEnded>(event)) close();
  }

  void add_summary(Run summary) {
    const Nanos reach(summary.wall_ns);
    if (options_.from && reach <= *options_.from) at_from_ = summary;
    if (!options_.to || reach <= *options_.to) {
      if (reach > options_.from.value_or(Nanos::zero())) keep_total(summary.ledger);
      at_to_ = std::move(summary);
    } else if (at_to_) {
      at_to_->complete = at_to_->lost == 0;
    }
    capped_ = true;
  }

  /// Nothing if the trace holds no intact part of the run.
  std::optional<Run> finish() {
    close();
    if (!at_to_) {
      if (capped_ && detailed_) detailed_->complete = detailed_->lost == 0;
      return detailed_;
    }
    const std::optional<Run>& before = at_from_ ? at_from_ : detailed_before_;
    Run run = before ? run_between(*before, *at_to_) : *at_to_;
    run.over_time = over_time(before ? before->ledger : Ledger{});
    return run;
  }

  [[nodiscard]] bool capped() const { return capped_; }
  /// Where the run that `finish` gave begins, and where its detail ends.
  [[nodiscard]] std::int64_t start_ns() const {
    return at_from_ ? at_from_->wall_ns : options_.from.value_or(Nanos::zero()).count();
  }
  [[nodiscard]] std::int64_t detail_end_ns() const {
    return (detailed_ ? detailed_->wall_ns : 0) +
           (detailed_before_ ? detailed_before_->wall_ns : 0);
  }

 private:
  /// Past the limit, every other one goes. The last is always there.
  void keep_total(const Ledger& ledger) {
    if (totals_.size() == 2 * most_stretches) {
      for (std::size_t i = 0; i < most_stretches; ++i) totals_[i] = totals_[(2 * i) + 1];
      totals_.resize(most_stretches);
      stride_ *= 2;
    }
    if (summaries_++ % stride_ == 0 || totals_.empty()) totals_.emplace_back();
    totals_.back() = ledger;
  }

  /// The detail's own stretches, and then one for each summary that was kept.
  [[nodiscard]] std::vector<Stretch> over_time(Ledger done) const {
    std::vector<Stretch> stretches;
    if (detailed_ && !at_from_) {
      stretches = detailed_->over_time;
      thin(stretches, std::max<std::size_t>(
                          most_stretches * static_cast<std::size_t>(detailed_->wall_ns / 1000) /
                              static_cast<std::size_t>((at_to_->wall_ns / 1000) + 1),
                          1));
      for (const LedgerClass kind : all_of<LedgerClass>()) done[kind] += detailed_->ledger[kind];
    }
    for (const Ledger& total : totals_) {
      if (total_ns(total) <= total_ns(done)) continue;
      stretches.push_back({.start_ns = total_ns(done), .ledger = ledger_between(done, total)});
      done = total;
    }
    thin(stretches, most_stretches);
    return stretches;
  }

  void close() {
    if (analyser_ && started_) detailed_ = analyser_->finish();
    if (before_ && started_) detailed_before_ = before_->finish();
    analyser_.reset();
    before_.reset();
    observer_.reset();
  }

  AnalyserOptions options_;
  std::unique_ptr<RunObserver> observer_;
  std::unique_ptr<Analyser> analyser_;
  std::unique_ptr<Analyser> before_;  // of the time up to `from`, to subtract from a summary
  bool started_ = false;
  bool capped_ = false;
  std::optional<Run> detailed_;
  std::optional<Run> detailed_before_;
  std::optional<Run> at_from_;
  std::optional<Run> at_to_;
  std::vector<Ledger> totals_;  // of the summaries between those two
  std::uint64_t summaries_ = 0;
  std::uint64_t stride_ = 1;
};

void note_state(const std::string& file, const TraceState& state, Result& result) {
  auto& skipped = std::get<RecordingResult>(result.detail).skipped;
  for (const Damage& damage : state.damage) {
    skipped.push_back({file, damage.offset, damage.bytes,
                       damage.at_end && !state.finished
                           ? "the trace is cut here, or still being written"
                           : "the data is damaged"});
  }
  if (state.finished || (!state.damage.empty() && state.damage.back().at_end)) return;
  std::error_code unknown;
  const std::uintmax_t size = std::filesystem::file_size(file, unknown);
  skipped.push_back(
      {file, unknown ? 0 : size, 0, "the trace ends early, or is still being written"});
}

/// Keeps the report of a job with thousands of processes small. The longest runs keep theirs.
void limit_pictures(std::vector<Run>& runs) {
  if (runs.size() <= most_runs_drawn) return;
  std::vector<Run*> drawn;
  for (Run& run : runs) {
    if (!run.over_time.empty() || !run.excerpts.empty()) drawn.push_back(&run);
  }
  std::ranges::stable_sort(drawn, std::greater{}, &Run::wall_ns);
  for (Run* run : std::span(drawn).subspan(std::min(drawn.size(), most_runs_drawn))) {
    run->over_time = std::vector<Stretch>();
    run->excerpts = std::vector<Excerpt>();
  }
}

void analyse_trace(const std::string& file, const AnalyserOptions& options,
                   const NewObserver& new_observer, Result& result) {
  std::map<std::uint64_t, RunAnalysis> runs;
  std::vector<Calibration> calibrations;
  const auto run_for = [&](std::uint64_t number) -> RunAnalysis& {
    if (runs.size() == most_runs && !runs.contains(number)) {
      throw InputError(fmt::format("{} has more than the limit of {}.", in_quotes(file),
                                   counted(most_runs, "run")));
    }
    if (const auto known = runs.find(number); known != runs.end()) return known->second;
    return runs.try_emplace(number, options, new_observer ? new_observer() : nullptr).first->second;
  };
  const auto on_other = [&](BlockKind kind, std::uint64_t number, std::string_view content) {
    try {
      if (kind == BlockKind::summary) run_for(number).add_summary(read_run_json(content));
      if (kind == BlockKind::calibration) calibrations.push_back(read_calibration_json(content));
      if (kind == BlockKind::warning) result.warnings.emplace_back(content.substr(0, 1000));
    } catch (const InputError&) {
      throw MalformedBlock();
    }
  };
  const TraceState state = read_trace(file, {run_for, on_other});
  note_state(file, state, result);

  for (auto& [number, analysis] : runs) {
    std::optional<Run> run = analysis.finish();
    if (!run) continue;
    if (analysis.capped() && (options.from || options.to)) {
      result.warnings.push_back(
          fmt::format("Process {} reached the cap on detail. Past it, --from and --to move back to "
                      "the last summary before them, so this is from {} to {}.",
                      run->pid, format_duration(analysis.start_ns()),
                      format_duration(analysis.start_ns() + run->wall_ns)));
    }
    if (analysis.capped() && new_observer &&
        (!options.to || analysis.detail_end_ns() < options.to->count())) {
      result.warnings.push_back(
          fmt::format("Process {} reached the cap on detail, so its timeline ends at {}.", run->pid,
                      format_duration(analysis.detail_end_ns())));
    }
    // Whose block was damaged cannot always be told.
    run->complete = run->complete && state.damage.empty() && state.finished;
    price_recording(*run, calibrations);
    result.runs.push_back(std::move(*run));
  }
}

}  // namespace

void complete_recording(Result& result) {
  auto& recording = std::get<RecordingResult>(result.detail);
  std::ranges::stable_sort(result.runs, {}, &Run::rank);
  for (Run& run : result.runs) diagnose(run);
  summarise_recording(result.runs, recording);
  limit_pictures(result.runs);
  if (result.runs.empty() && result.warnings.empty() && recording.skipped.empty()) {
    result.warnings.emplace_back(
        "No OpenCL call was seen. Either the program made none, or the recorder could not get in: "
        "the program is linked statically or is setuid, it runs in a container or on another host, "
        "or a script clears its environment.");
  }
}

Result analyse_traces(const std::vector<std::string>& files, const AnalyserOptions& options,
                      const NewObserver& new_observer) {
  RecordingResult recording{.traces = files};
  if (options.from) recording.from_ns = options.from->count();
  if (options.to) recording.to_ns = options.to->count();
  Result result{.detail = std::move(recording)};
  for (const std::string& file : files) {
    analyse_trace(file, options, new_observer, result);
    limit_pictures(result.runs);
  }
  complete_recording(result);
  return result;
}

}  // namespace clgap::cli
