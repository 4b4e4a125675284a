#include "analysis/trust_log.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/opencl_status.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

/// Drift below this is ordinary for two crystals, and not worth a reason.
constexpr double notable_drift_ppm = 50;

std::string scale_text(std::span<const StampJudge> judges) {
  double scale = 1;
  for (const StampJudge& judge : judges) {
    if (judge.wrong_scale() != 1) scale = judge.wrong_scale();
  }
  const double factor = std::max(scale, 1 / scale);
  return fmt::format(
      "the device clock runs {:.{}f} times too {} against the host's, so its unit is "
      "not the nanosecond",
      factor, factor < 2 ? 3 : 1, scale > 1 ? "fast" : "slow");
}

std::string tick_text(std::span<const StampJudge> judges) {
  std::int64_t tick_ns = 0;
  for (const StampJudge& judge : judges) {
    tick_ns = std::max(tick_ns, judge.quality().resolution_ns.value_or(0));
  }
  return fmt::format(
      "the device clock has a resolution of {}, so only longer durations are kept, "
      "each good to one tick",
      format_duration(tick_ns));
}

void add_clock_notes(const StampJudge& judge, std::vector<TrustReason>& reasons) {
  if (judge.clock_steps() > 0) {
    reasons.push_back({"clock-step", judge.clock_steps(),
                       fmt::format("The device clock jumped {}; the fit followed it.",
                                   counted(judge.clock_steps(), "time"))});
  }
  const ClockQuality quality = judge.quality();
  const double drift_ppm = quality.drift_ppm.value_or(0);
  if (std::abs(drift_ppm) - quality.drift_error_ppm.value_or(0) > notable_drift_ppm) {
    reasons.push_back(
        {"clock-drift", 1,
         fmt::format("The device clock drifts by {:+.0f} ppm; the fit followed it.", drift_ppm)});
  }
}

}  // namespace

void TrustLog::note(const TrackedCommand& command, std::string_view name, bool estimated) {
  if (command.status < 0) {
    failed_on_device_ = true;
    note_failure(name, command.status);
  } else if (!command.command.timed) {
    if (!estimated && does_work(command.command.type)) ++never_timed_;
  } else {
    Tally& tally = doubts_[command.placement.doubt];
    ++tally.count;
    tally.types[command.command.type] = true;
    if (command.stamps) ++stamped_;
    if (command.placement.has_span) ++believed_;
  }
}

void TrustLog::note_failure(std::string_view name, std::int32_t status) {
  if (doubts_[Doubt::failed].count++ == 0) {
    first_failure_ = fmt::format("{} with {}", in_quotes(name), describe_status(status));
  }
}

std::string TrustLog::explain(Doubt doubt, std::span<const StampJudge> judges) const {
  switch (doubt) {
    case Doubt::zero_stamps: return "the driver gave 0 as a time";
    case Doubt::constant_stamps: return "the driver gave constants, not clock readings";
    case Doubt::reversed_stamps: return "END lies before START";
    case Doubt::impossible_duration: return "START to END is longer than the host waited";
    case Doubt::wrong_scale: return scale_text(judges);
    case Doubt::stray_clock: return "the stamps fit neither the host's clock nor each other";
    case Doubt::two_clocks:
      return "QUEUED and SUBMIT are not on the clock of START and END, so only END - START is kept";
    case Doubt::early_marker: return "END lies before that of the command ahead in the queue";
    case Doubt::shared_stamps:
      return "per-command times are shared by a whole batch, whose span is counted once";
    case Doubt::coarse_clock: return tick_text(judges);
    case Doubt::no_stamps: return "the driver gave no profiling times";
    case Doubt::unfinished: return "the run ended before they were seen to end";
    case Doubt::overdue: return "they were outstanding for longer than the analysis looks back";
    case Doubt::failed: return "they failed, the first being " + first_failure_;
    case Doubt::none: break;
  }
  return {};
}

Trust TrustLog::verdict(std::span<const StampJudge> judges) const {
  Trust trust;
  for (const Doubt doubt : all_of<Doubt>()) {
    const Tally& tally = doubts_[doubt];
    if (doubt == Doubt::none || tally.count == 0) continue;
    std::vector<std::string> types;
    for (const CommandType type : all_of<CommandType>()) {
      if (tally.types[type]) types.emplace_back(name_of(type));
    }
    trust.reasons.push_back(
        {std::string(name_of(doubt)), tally.count,
         fmt::format("{}{}: {}.", counted(tally.count, "command"),
                     types.empty() ? "" : " (" + listed(types) + ")", explain(doubt, judges))});
  }
  if (lost_ > 0) {
    trust.reasons.push_back(
        {"lost-records", lost_,
         counted(lost_, "record") + " could not be kept; that time is unknown."});
  }
  if (never_timed_ > 0) {
    trust.reasons.push_back({"not-timed", never_timed_,
                             counted(never_timed_, "command") +
                                 ": not timed, and no trusted launch of the same name stands in."});
  }
  std::ranges::stable_sort(trust.reasons, std::greater{}, &TrustReason::count);

  if (stamped_ == 0) {
    trust.verdict = TrustVerdict::unavailable;
  } else if (believed_ == 0) {
    trust.verdict = TrustVerdict::untrusted;
  } else {
    // A refused enqueue call made no command, and so says nothing about the stamps.
    const bool sound =
        trust.reasons.empty() ||
        (trust.reasons.size() == 1 && doubts_[Doubt::failed].count > 0 && !failed_on_device_);
    trust.verdict = sound ? TrustVerdict::trusted : TrustVerdict::partial;
    for (const StampJudge& judge : judges) add_clock_notes(judge, trust.reasons);
  }
  if (!unseen_.empty()) {
    trust.reasons.push_back(
        {"unseen-calls", unseen_.size(),
         fmt::format("The program looked up {}. Calls of such extension functions are not seen.",
                     listed({unseen_.begin(), unseen_.end()}))});
  }
  return trust;
}

}  // namespace clgap
