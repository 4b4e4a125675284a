#include "pages/boost.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "pages/run.hpp"

namespace clgap {
namespace {

bool helps(const FixOutcome& it) { return it.applied && it.verdict == GainVerdict::helps; }

std::string boost_headline(const Boost& boost, bool on_cpu) {
  if (boost.iterations == 0)
    return "Not boosted: no loop ran for long enough, so the job ran unchanged.";
  if (!boost.before_ns || !boost.after_ns || std::ranges::none_of(boost.fixes, helps))
    return std::ranges::any_of(boost.fixes, &FixOutcome::applied) && !boost.trial
               ? "No fix was shown to help this job. Those that are on seemed to, within the noise."
               : "No fix was shown to help this job.";
  const std::string before = format_duration(boost.before_ns);
  const std::string after = format_duration(boost.after_ns);
  const bool is_faster = *boost.after_ns < *boost.before_ns - (*boost.before_ns / 100);
  if (boost.trial)
    return is_faster
               ? fmt::format("Trial: with the best fixes, an iteration takes {} instead of {}.",
                             after, before)
               : "Trial: no fix shortens an iteration, which takes " + before + ".";
  if (!is_faster)
    return fmt::format(
        "Boosted: an iteration takes {} as before, and the job used {} less CPU time.", after,
        format_duration(boost.cpu_saving_ns));
  return fmt::format(
      "Boosted: an iteration took {} instead of {}, which saved {}.", after, before,
      on_cpu ? "at most " + format_duration(boost.saving.value_ns) : range_text(boost.saving));
}

Cell fix_verdict(const FixOutcome& fix) {
  if (!fix.ratio) return fix.verdict == GainVerdict::no_gain ? "no gain" : "not tried";
  const Cell saving = time_cell(fix.saving.value_ns);
  if (fix.verdict == GainVerdict::helps && fix.id == "sleep-waits")
    return time_cell(fix.cpu_saving_ns)
        .worded("saves " + format_percent(fix.cpu_ratio.value_or(0)) + " of a core");
  if (fix.verdict == GainVerdict::no_gain)
    return saving.worded(fix.saving.high_ns < 0 && *fix.ratio < -0.02
                             ? format_percent(-*fix.ratio) + " slower"
                             : "no gain");
  const double margin =
      fix.saving.value_ns == 0
          ? 0
          : *fix.ratio * static_cast<double>(fix.saving.high_ns.value_or(0) - fix.saving.value_ns) /
                static_cast<double>(fix.saving.value_ns);
  return saving.worded(fmt::format("{} {} ± {}",
                                   fix.verdict == GainVerdict::helps ? "saves" : "undecided:",
                                   format_percent(*fix.ratio), format_percent(margin)));
}

std::string pinned_text(const Run& run) {
  constexpr std::size_t most_sites = 3;
  std::set<std::string> sites;
  for (const CommandStats& it : run.commands) {
    const bool copies = it.type == CommandType::write || it.type == CommandType::read;
    if (copies && it.site && it.site->line && it.count > 2 && it.bytes / it.count >= 16U << 10U)
      sites.insert(it.site->text);
  }
  const std::string text =
      counted(run.boost->pinned_ranges, "array") + ", " + format_bytes(run.boost->pinned_bytes);
  // With more lines than arrays, there is no telling which.
  return sites.empty() || sites.size() > std::min(most_sites, run.boost->pinned_ranges)
             ? text
             : fmt::format("{} ({})", text, fmt::join(sites, ", "));
}

std::string fix_note(const FixOutcome& fix, const Run& run) {
  if (fix.reason == "not asked for") return "not asked for; `--fixes all` includes it";
  if (!fix.applied) return fix.reason;
  std::string note = run.boost->trial ? "tried" : "on";
  if (!fix.reason.empty()) note += ", " + fix.reason;
  if (fix.id == "pin") note += ": " + pinned_text(run);
  if (fix.id == "defer-waits") note += "; the program's own timers no longer measure its kernels";
  return note;
}

}  // namespace

void write_boost(Page& page, const std::vector<Run>& runs, const RecordingResult& recording) {
  if (recording.fixes.empty()) return;
  const Run* run = main_boosted_run(runs);
  const DeviceInfo* device = run == nullptr ? nullptr : loop_device(*run);
  const bool on_cpu = device != nullptr && device->type == "cpu";
  page.blank_line();
  page.lead(run == nullptr ? "No recorded process had a loop to boost."
                           : boost_headline(*run->boost, on_cpu),
            Tone::strong);
  if (run == nullptr || run->boost->iterations == 0) return;
  Table table{.alignment = "lll", .wraps = true};
  for (const FixOutcome& fix :
       std::span(recording.fixes).first(std::min<std::size_t>(recording.fixes.size(), 8)))
    table.rows.push_back({fix.id, fix_verdict(fix), fix_note(fix, *run)});
  page.table(std::move(table));
  if (std::ranges::any_of(recording.fixes, helps))
    page.say(std::string(
                 "Savings are against this same run with the fixes off, which is recorded too.") +
             (on_cpu
                  ? " On a CPU device, recording and switching slow that down, so a bare run may "
                    "be no slower than this one. Time one to be sure."
                  : ""));
  else if (std::ranges::none_of(recording.fixes, &FixOutcome::applied))
    page.say("Recording still costs this job time, so it is better run without boost.");
  if (const auto count = std::ranges::count_if(
          runs, [](const Run& it) { return it.boost && it.boost->iterations > 0; });
      count > 1)
    page.say(fmt::format("That is process {}, whose loop is the longest of {}. --json has each.",
                         run->pid, count));
}

}  // namespace clgap
