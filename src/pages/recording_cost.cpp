#include "pages/recording_cost.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/amd.hpp"
#include "base/format.hpp"
#include "pages/run.hpp"

namespace clgap {
namespace {

/// Untimed windows pay for that too, so only a calibration can see it.
bool misses_profiled_copies(const Run& run) {
  const auto is_timed_copy = [](const CommandStats& it) {
    return it.timed > 0 && (it.type == CommandType::write || it.type == CommandType::read ||
                            it.type == CommandType::copy);
  };
  return run.recording && run.recording->idle_profiled_commands == 0 &&
         run.recording->timed_commands < command_count(run) &&
         std::ranges::any_of(run.devices, is_amd, &DeviceUse::info) &&
         std::ranges::any_of(run.commands, is_timed_copy);
}

std::string cost_text(const Run& run) {
  const Range& total = run.recording->cost.total;
  const auto share = [&](MaybeNs ns) {
    return format_share(ns.value_or(0), run.wall_ns - ns.value_or(0));
  };
  return total.high_ns ? fmt::format("About {} ({} to {}), or {}.", share(total.value_ns),
                                     share(total.low_ns), share(total.high_ns),
                                     format_duration(total.value_ns))
                       : fmt::format("At least {}.", share(total.low_ns));
}

}  // namespace

std::string short_cost_text(const Run& run, const std::optional<Whole>& whole) {
  const bool partial = !run.recording->cost.covers_queues || misses_profiled_copies(run);
  const bool shares_cores =
      std::ranges::any_of(run.devices, [](const DeviceUse& it) { return it.info.type == "cpu"; });
  return (whole && whole->processes > 1 ? fmt::format("About {} in its {} together.",
                                                      format_duration(whole->recording_cost_ns),
                                                      counted(whole->processes, "process"))
                                        : cost_text(run)) +
         (partial ? " A part was not measured." : "") +
         (shares_cores ? " A job that needs every core also loses clgap's own CPU time." : "");
}

void write_cost(Page& page, const Run& run) {
  const Recording& recording = *run.recording;
  const RecordingCost& cost = recording.cost;
  page.heading("What did recording cost?", cost_text(run));
  std::string text = fmt::format("{} of {} were timed", format_count(recording.timed_commands),
                                 counted(command_count(run), "command"));
  const std::string each = cost.per_command ? range_text(*cost.per_command) : "";
  switch (recording.timed_commands == 0 ? CostMethod::direct : cost.method) {
    case CostMethod::windows:
      text += fmt::format(", at {} each against the job's untimed windows.", each);
      break;
    case CostMethod::calibration:
      text += fmt::format(
          ", at {} each in a calibration with tiny commands, made in another process.", each);
      break;
    case CostMethod::direct: text += "."; break;
    case CostMethod::not_measured:
      text += "; what that cost inside the driver was not measured.";
      break;
  }
  if (!cost.covers_queues)
    text += " What a profiling queue costs the untimed ones was not measured.";
  if (recording.set_up_ns > 0)
    text +=
        fmt::format(" Starting the recorder took {} more.", format_duration(recording.set_up_ns));
  if (misses_profiled_copies(run))
    text += " AMD's driver profiles all copies once one was timed; that cost was not measured.";
  page.say(text);
}

}  // namespace clgap
