#include "pages/first_screen.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/signal_name.hpp"
#include "base/text.hpp"
#include "pages/advice.hpp"
#include "pages/boost.hpp"
#include "pages/finding_words.hpp"
#include "pages/host_work.hpp"
#include "pages/recording_cost.hpp"
#include "pages/run.hpp"
#include "pages/sensors.hpp"
#include "pages/whole_job.hpp"

namespace clgap {
namespace {

/// In the order in which parts get their room.
enum ScreenRank : std::uint8_t {
  always,
  first_warning,
  first_title,
  scope_lines,
  first_fix,
  ledger_rows,
  second_warning,
  projection_lines,
  second_finding,
  third_title,
  first_evidence,
  host_rows,
  loop_line,
  third_fix,
  process_line,
  further_titles,
  sensor_warnings,
  second_evidence,
  third_evidence,
};

/// Whatever names a text has in it, it takes at most so many lines.
std::string within_lines(std::string_view text, std::size_t lines) {
  constexpr std::size_t sure_width = 88;
  const std::string whole = printable(text);
  std::string part = shortened(whole, lines * sure_width);
  if (part == whole) return part;
  // A number that was cut would read as another.
  const std::size_t sentence = part.rfind(". ");
  if (sentence < part.size() && sentence > part.size() / 2) return part.substr(0, sentence + 1);
  const std::size_t word = part.rfind(' ');
  return word < part.size() && word > part.size() / 2 ? part.substr(0, word) + " ..." : part;
}

void write_warnings(Page& page, std::span<const std::string> warnings) {
  constexpr std::size_t most_lines = 6;
  for (std::size_t i = 0; i < std::min<std::size_t>(warnings.size(), 2); ++i) {
    page.rank(i == 0 ? first_warning : second_warning);
    page.lead(within_lines(warnings[i], most_lines), Tone::warning);
  }
  if (warnings.size() > 2)
    page.lead(fmt::format("--details has {} more.", counted(warnings.size() - 2, "warning")),
              Tone::warning);
}

void write_short_ledger(Page& page, const Run& run, bool alone) {
  constexpr std::size_t most_rows = 4;
  auto kinds = all_of<LedgerClass>();
  std::ranges::stable_sort(kinds, std::greater{},
                           [&](LedgerClass kind) { return run.ledger[kind]; });
  Table table{"lrrl"};
  std::int64_t left_ns = run.wall_ns;
  for (const LedgerClass kind : std::span(kinds).first(most_rows)) {
    if (run.ledger[kind] <= run.wall_ns / 200) break;
    left_ns -= run.ledger[kind];
    table.rows.push_back({std::string(name_of(kind)), share_cell(run.ledger[kind], run.wall_ns),
                          time_cell(run.ledger[kind]), std::string(meaning_of(kind))});
  }
  if (left_ns > run.wall_ns / 200)
    table.rows.push_back({"the rest", share_cell(left_ns, run.wall_ns), time_cell(left_ns), ""});
  page.heading(alone ? fmt::format("Where the {} with OpenCL went", format_duration(run.wall_ns))
                     : fmt::format("Where the slowest one's {} went", format_duration(run.wall_ns)),
               fmt::format("(each to within {})", format_duration(run.ledger_error_ns)));
  page.table(std::move(table));
}

void write_top_findings(Page& page, std::span<const Finding> findings, std::int64_t wall_ns,
                        bool has_host_rows) {
  struct Ranks {
    ScreenRank title;
    ScreenRank evidence;
    ScreenRank fix;
  };
  constexpr std::array<Ranks, 3> ranks{{{first_title, first_evidence, first_fix},
                                        {second_finding, second_evidence, second_finding},
                                        {third_title, third_evidence, third_fix}}};
  for (std::size_t i = 0; i < std::min(findings.size(), ranks.size()); ++i) {
    const Finding& it = findings[i];
    const FindingWords words = words_of(it);
    page.rank(ranks[i].title);
    page.lead(within_lines(fmt::format("{}. {}{}: {}", i + 1, name_of(it.id),
                                       it.cost_ns > 0 ? ", " + finding_cost_text(it, wall_ns) : "",
                                       words.title),
                           3),
              Tone::strong);
    const bool in_host_rows = has_host_rows && it.site &&
                              (it.id == FindingId::host_work || it.id == FindingId::host_blocked);
    page.rank(ranks[i].evidence);
    if (!in_host_rows) page.say(within_lines(words.text, 5));
    page.rank(ranks[i].fix);
    page.say(within_lines("→ " + words.advice, 6));
  }
  std::vector<std::string> others;
  for (const Finding& it : findings.subspan(std::min(findings.size(), ranks.size())))
    others.push_back(it.cost_ns > 0
                         ? fmt::format("{} {}", name_of(it.id),
                                       format_duration(it.projected_ns.value_or(it.cost_ns)))
                         : words_of(it).title);
  page.rank(further_titles);
  if (!others.empty())
    page.lead(within_lines("Also: " + fmt::format("{}.", fmt::join(others, "; ")), 2));
}

std::string next_text(const RecordingResult& recording, const Run& run,
                      std::span<const Finding> findings) {
  constexpr std::size_t longest_name = 24;
  const std::string name = recording.traces.size() == 1 ? recording.traces[0] : "";
  const auto is_plain = [](unsigned char it) {
    return std::isalnum(it) != 0 || it == '.' || it == '/' || it == '_' || it == '-';
  };
  const std::string trace = name.empty() || name.size() > longest_name ||
                                    !std::ranges::all_of(name, is_plain) ||
                                    name.starts_with("/dev/")
                                ? "TRACE"
                                : name;
  const auto has_twin = [](const Finding& it) {
    using enum FindingId;
    return it.caller != Caller::library &&
           (it.id == blocking_waits || it.id == pageable_transfers ||
            std::ranges::count(it.remedies, Remedy::overlap_host) > 0);
  };
  if (recording.job) return "Next: give --details for all the rest, or --html FILE for pictures.";
  if (!run.loops.empty() && !findings.empty() && has_twin(findings[0]))
    return fmt::format(
        "Next: `clgap whatif {}` measures the first fix. --details has all the rest.", trace);
  return fmt::format("Next: `clgap report {} --details`, or `--html FILE` for pictures.", trace);
}

}  // namespace

std::string answer_of(const Run& run) {
  const Ledger& ledger = run.ledger;
  const auto part = [&](std::int64_t ns) {
    return fmt::format("{} ({})", format_duration(ns), format_share(ns, run.wall_ns));
  };
  const std::string opening =
      fmt::format("{} used OpenCL for {}", label_of(run), format_duration(run.wall_ns));
  if (run.wall_ns == 0 && run.calls.empty()) return label_of(run) + " has no time in this report.";
  if (command_count(run) == 0 && busy_ns(ledger) == 0)
    return opening + ", and enqueued no command.";
  const std::int64_t unknown_ns = ledger[LedgerClass::unknown];
  if (busy_ns(ledger) == 0 && unknown_ns > 0) {
    return fmt::format(
        "{}. Commands without device times were outstanding for {}; the program's own code took "
        "{}.",
        opening, part(unknown_ns), part(ledger[LedgerClass::host]));
  }
  const std::int64_t doubt_ns = busy_ns(run.ledger_errors.value_or(Ledger{}));
  return fmt::format(
      "{}. The device worked for {}{}, the program's own code for {}, and overhead took {}{}.",
      opening, part(busy_ns(ledger)),
      doubt_ns > run.wall_ns / 20 ? " give or take " + format_duration(doubt_ns) : "",
      part(ledger[LedgerClass::host]), part(overhead_ns(ledger) - unknown_ns),
      unknown_ns > 0 ? "; " + part(unknown_ns) + " is unknown" : "");
}

void write_ending(Page& page, const Run& run, bool watched) {
  if (!run.complete && (run.lost > 0 || !watched)) {
    page.lead(run.lost > 0
                  ? fmt::format("Incomplete: {} lost, so the counts are too low.",
                                counted(run.lost, "record"))
                  : "Incomplete: the trace lacks the end of this process, or another part.",
              Tone::warning);
  }
  if (!run.recording) return;
  const Recording& recording = *run.recording;
  // Only under a daemon: `record` knows the signal, and forked workers often leave by _exit.
  if (watched && recording.exited == false) {
    page.lead(
        fmt::format("No normal exit{}: it was killed, crashed, or left by _exit or exec.",
                    recording.unfinished_call ? ", inside " + *recording.unfinished_call : ""),
        Tone::warning);
    return;
  }
  if (!recording.signal && !recording.unfinished_call) return;
  const char* signal = signal_name(static_cast<int>(recording.signal.value_or(0)));
  page.lead(fmt::format("It {}{}.",
                        signal != nullptr ? fmt::format("was killed by SIG{}", signal) : "ended",
                        recording.unfinished_call ? " inside " + *recording.unfinished_call : ""),
            Tone::warning);
}

void write_scope(Page& page, const Result& result, const RecordingResult& recording,
                 std::size_t most_skipped) {
  for (const SkippedBytes& skipped :
       std::span(recording.skipped).first(std::min(recording.skipped.size(), most_skipped))) {
    if (skipped.bytes == 0) {
      page.lead(fmt::format("{}: {}.", in_quotes(skipped.file), skipped.reason), Tone::warning);
      continue;
    }
    page.lead(fmt::format("Skipped {} from byte {} of {}: {}.", counted(skipped.bytes, "byte"),
                          format_count(skipped.offset), in_quotes(skipped.file), skipped.reason),
              Tone::warning);
  }
  if (recording.skipped.size() > most_skipped)
    page.lead(fmt::format("--details has {} more.", recording.skipped.size() - most_skipped),
              Tone::warning);
  if (recording.job && result.runs.size() == 1) {
    page.lead(job_text(*recording.job, result.runs[0].host) +
              (recording.job->state == JobState::running
                   ? " It was still running when this was made."
                   : ""));
  }
  if (recording.from_ns || recording.to_ns) {
    page.lead(fmt::format("From {} to {}.",
                          recording.from_ns ? format_duration(recording.from_ns) : "the start",
                          recording.to_ns ? format_duration(recording.to_ns) : "the end"));
  }
}

void write_first_screen(Page& page, const Result& result, const RecordingResult& recording) {
  // `record` adds a line with the trace's name.
  page.most_lines = 39;
  write_warnings(page, result.warnings);
  page.rank(scope_lines);
  write_scope(page, result, recording, 2);
  const std::vector<Run>& runs = result.runs;
  page.rank(always);
  write_boost(page, runs, recording);
  if (runs.empty()) return;

  const Run& run = runs.at(recording.slowest.value_or(0));
  const std::optional<JobTimes> times = recording.whole ? recording.whole->times : std::nullopt;
  page.rank(always);
  page.blank_line();
  page.lead(within_lines(times ? headline_of(*times, runs) : answer_of(run), 4), Tone::strong);
  const auto troubled = std::ranges::find_if(runs, [](const Run& it) {
    return !it.complete ||
           (it.recording && (it.recording->signal || it.recording->unfinished_call));
  });
  page.rank(first_warning);
  write_ending(page, troubled == runs.end() ? run : *troubled, recording.job && runs.size() == 1);
  page.rank(process_line);
  if (runs.size() > 1) page.lead(within_lines(slowest_text(runs, run), 2));
  page.rank(loop_line);
  page.lead(loop_text(run));
  page.rank(projection_lines);
  write_job_projection(page, recording, run);
  write_projection(page, run);
  page.rank(sensor_warnings);
  write_sensor_warnings(page, run);
  if (run.wall_ns == 0) return;

  page.rank(ledger_rows);
  write_short_ledger(page, run, runs.size() == 1);
  page.rank(host_rows);
  const bool has_host_rows = write_host_work(page, run, false) && run.phases.empty();
  std::vector<Finding> findings =
      times || !recording.findings.empty() ? recording.findings : run.findings;
  for (Finding& it : findings) it.is_of_boosted_job = !recording.fixes.empty();
  const auto weight_ns = [](const Finding& it) { return it.projected_ns.value_or(it.cost_ns); };
  if (run.projection) std::ranges::stable_sort(findings, std::greater{}, weight_ns);
  // Some are given however little they cost, and one only explains a call that looks slow.
  const std::int64_t longest_ns = findings.empty() ? 0 : weight_ns(findings[0]);
  std::erase_if(findings, [&](const Finding& it) {
    return (it.cost_ns > 0 || it.id == FindingId::read_waits_for_kernels) &&
           weight_ns(it) < longest_ns / 100;
  });
  page.rank(first_title);
  page.blank_line();
  if (findings.empty() && run.working && !run.commands.empty())
    page.lead("No cause that clgap knows takes a notable share of the time.");
  write_top_findings(page, findings, times ? times->wall_ns : run.wall_ns, has_host_rows);

  page.rank(always);
  page.blank_line();
  if (times && times->unexplained_ns > times->wall_ns / 50) page.lead(unexplained_text(*times));
  if (!run.commands.empty()) {
    const bool has_exception =
        run.trust.verdict == TrustVerdict::partial && !run.trust.reasons.empty();
    page.lead(within_lines("Can event times be trusted? " +
                               (has_exception ? "In part (partial). " + run.trust.reasons[0].text
                                              : trust_text(run.trust)),
                           2));
  }
  if (run.recording) page.lead("What did recording cost? " + short_cost_text(run, recording.whole));
  page.lead(next_text(recording, run, findings));
}

}  // namespace clgap
