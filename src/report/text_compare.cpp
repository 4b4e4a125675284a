#include <fmt/format.h>

#include <algorithm>

#include "base/format.hpp"
#include "report/text_kinds.hpp"
#include "report/text_run.hpp"

namespace clgap {
namespace {

std::string signed_text(std::int64_t time_ns) {
  return (time_ns > 0 ? "+" : "") + format_duration(time_ns);
}

std::string basis_text(const CompareResult& it, std::size_t runs) {
  switch (it.basis) {
    case NoiseBasis::runs:
      return fmt::format("The interval rests on the scatter between runs: {} before and {} after.",
                         it.runs_before, runs - it.runs_before);
    case NoiseBasis::runs_of_one_side:
      return fmt::format(
          "The interval rests on the scatter between the {} runs of one side, and takes the "
          "other's one run to scatter alike.",
          runs - 1);
    case NoiseBasis::iterations:
      return "The interval rests on the scatter within each run. One run a side cannot show how "
             "runs differ, which is often more: give several, as in `clgap compare A1 A2 A3 "
             "--after B1 B2 B3`.";
    case NoiseBasis::none: break;
  }
  return "There is no interval: one run a side shows no noise unless both have a long loop. Give "
         "several, as in `clgap compare A1 A2 A3 --after B1 B2 B3`.";
}

std::string verdict_text(const CompareResult& it) {
  const std::string threshold = fmt::format("{:g}%", 100 * it.threshold_ratio);
  switch (it.verdict) {
    case CompareVerdict::faster: return "Faster";
    case CompareVerdict::slower: return "Slower";
    case CompareVerdict::same: return "The same, to within " + threshold;
    case CompareVerdict::undecided: break;
  }
  return "Undecided at a threshold of " + threshold;
}

}  // namespace

void write_text(Page& page, const Result& result, const CompareResult& comparison, bool details) {
  const auto percent = [&](MaybeNs ns) {
    return (ns > 0 ? "+" : "") + format_share(ns.value_or(0), comparison.before_ns);
  };
  const Range& change = comparison.change;
  page.lead(fmt::format("{}: {} took {} before and {} after, {}{}.", verdict_text(comparison),
                        comparison.per_iteration ? "an iteration" : "a run",
                        format_duration(comparison.before_ns), format_duration(comparison.after_ns),
                        percent(change.value_ns),
                        change.low_ns ? fmt::format(" ({} to {})", percent(change.low_ns),
                                                    percent(change.high_ns))
                                      : ""),
            Tone::strong);
  page.lead(basis_text(comparison, result.runs.size()));

  Table classes{"lrrr", {"", "before", "after", "change"}};
  for (const ClassChange& it : comparison.causes) {
    classes.rows.push_back({std::string(name_of(it.kind)), format_duration(it.before_ns),
                            format_duration(it.after_ns), signed_text(it.change_ns)});
  }
  page.heading("By class");
  page.table(std::move(classes));

  Table commands{"lrrrr", {"", "launches", "device", "overhead", "host before"}};
  const auto moved = [](MaybeNs before_ns, MaybeNs after_ns) {
    return before_ns && after_ns ? signed_text(*after_ns - *before_ns) : "-";
  };
  const bool by_step = std::ranges::any_of(
      comparison.commands, [](const CommandChange& it) { return it.before.host_ns.has_value(); });
  for (const CommandChange& it : comparison.commands) {
    const std::string before = fmt::format("{:.6g}", it.before.launches);
    const std::string after = fmt::format("{:.6g}", it.after.launches);
    commands.rows.push_back(
        {it.name, before == after ? before : fmt::format("{} → {}", before, after),
         moved(it.before.device_ns, it.after.device_ns),
         moved(it.before.overhead_ns, it.after.overhead_ns),
         by_step ? moved(it.before.host_ns.value_or(0), it.after.host_ns.value_or(0)) : "-"});
  }
  constexpr std::size_t few_rows = 8;
  if (!commands.rows.empty()) page.heading("By command", "(the change in each one's time)");
  write_first_rows(page, std::move(commands), details ? SIZE_MAX : few_rows);

  if (!details && result.runs.size() <= 2) return;
  Table runs{"llr"};
  for (std::size_t i = 0; i < result.runs.size(); ++i) {
    const Run& run = result.runs[i];
    runs.rows.push_back(
        {i < comparison.runs_before ? "before" : "after", comparison.files.at(i),
         format_duration(comparison.per_iteration ? run.loops.at(0).period_ns : run.wall_ns)});
  }
  page.heading("Runs");
  page.table(std::move(runs));
}

}  // namespace clgap
