// What is said of each kind of evidence: a title and a text.

#include "pages/finding_words.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "pages/cause_words.hpp"
#include "pages/host_work.hpp"
#include "pages/remedies.hpp"

namespace clgap {
namespace {

constexpr double nearly_all = 0.9;

FindingWords describe(const Finding& /*finding*/, const FindingWords& stored) { return stored; }

FindingWords describe(const Finding& finding, const evidence::WarmUp& it) {
  return {
      "a slow start of the loop",
      fmt::format("The first {} took {} more than the usual {}. The steady state leaves that out.",
                  it.iterations == 1 ? "iteration" : counted(it.iterations, "iteration"),
                  format_duration(finding.cost_ns), format_duration(it.usual_period_ns))};
}

FindingWords describe(const Finding& finding, const evidence::Stalls& it) {
  std::vector<std::string> times;
  times.reserve(it.pauses.size());
  for (const auto& [start_ns, duration_ns] : it.pauses)
    times.push_back(
        fmt::format("{} at {}", format_duration(duration_ns), format_duration(start_ns)));
  return {
      fmt::format(
          "{} at {}, {}",
          times.size() == 1 ? "one pause" : counted(times.size(), "pause") + ", the longest",
          format_duration(it.pauses.at(0).start_ns),
          it.lines.empty() ? "before " + located(it.before.value_or("the end"), finding.site)
                           : "in " + sites_text(it.lines)),
      fmt::format("No device worked for {}. That is mostly {} time{}, after {}.{}", listed(times),
                  name_of(it.cause), it.phase ? " in the phase " + in_quotes(*it.phase) : "",
                  located(it.after.value_or("the start"), it.after_site),
                  it.lines.empty() ? "" : " It spent " + lines_text(it.lines) + ".")};
}

FindingWords describe(const Finding& /*finding*/, const Slowdown& it) {
  return {fmt::format("iterations that get slower, in {} time", name_of(it.grown)),
          fmt::format("An iteration took {} in the loop's first quarter, and {} in its last. The "
                      "class that grew most is {}.",
                      format_duration(it.early_period_ns), format_duration(it.late_period_ns),
                      name_of(it.grown))};
}

std::string repeated_text(const evidence::Repeated& it) {
  return located(fmt::format("{} in {}", counted(it.count, name_of(it.what)),
                             counted(it.iterations, "iteration")),
                 it.site);
}

FindingWords describe(const Finding& finding, const evidence::Rebuilds& it) {
  return {located("programs built in the loop", finding.site),
          "It built " + repeated_text(it.programs) + "."};
}

FindingWords describe(const Finding& finding, const evidence::Recreations& it) {
  std::vector<std::string> things;
  std::vector<std::string> texts;
  for (const evidence::Repeated& made : it.made) {
    things.push_back(std::string(name_of(made.what)) + "s");
    texts.push_back(repeated_text(made));
    if (made.bytes > 0)
      texts.back() += fmt::format(", copying {} into them", format_bytes(made.bytes));
  }
  return {located(listed(things) + " made in the loop", finding.site),
          "It made " + listed(texts) + "."};
}

std::string around(const evidence::HostWork& it) {
  const std::string command = located(it.command, it.command_site);
  if (it.before_wait)
    return fmt::format("after {} and before {}", command, located("its wait", it.wait_site));
  return it.after ? fmt::format("after {} and before {}", located(it.after->name, it.after->site),
                                command)
                  : "before " + command;
}

FindingWords describe(const Finding& finding, const evidence::HostWork& it) {
  const char* extent = it.share > 0.5 ? ", mostly" : ", the most of it";
  if (it.share >= nearly_all && !it.on_both_sides) extent = "";
  std::string text = fmt::format(
      "The device had nothing to do while the program's own code ran, for {} of the {}.",
      format_share(finding.cost_ns, it.working_ns),
      it.in_loop ? "loop's time" : "time between its first and last command");
  if (!it.lines.empty()) text += " It spent " + lines_text(it.lines) + ".";
  if (it.share < nearly_all && it.lines.empty())
    text += fmt::format(" That place has {} of the host's time.", format_percent(it.share));
  if (it.rare) text += " Most of it falls in a few iterations.";
  std::vector<std::string> phases;
  phases.reserve(it.phases.size());
  for (const PhaseStats& phase : it.phases) {
    phases.push_back(fmt::format("{} has {}", in_quotes(phase.name),
                                 format_share(phase.host_ns, it.run_host_ns)));
  }
  if (!phases.empty()) text += " Of the whole run's host time, the phase " + listed(phases) + ".";
  if (it.lines.empty()) return {fmt::format("host work{} {}", extent, around(it)), text};
  return {"host work at " + sites_text(it.lines), text};
}

FindingWords describe(const Finding& finding, const evidence::MissingFlush& it) {
  return {located(it.command, finding.site) + " starts only at the next wait",
          fmt::format("Commands lay in the queue of an idle device for {} while the host went on, "
                      "and started once it waited.",
                      format_duration(it.unflushed_ns))};
}

FindingWords describe(const Finding& /*finding*/, const evidence::OwnProfiling& it) {
  return {
      "the program's own event profiling",
      fmt::format("It asked for the events of {} on a profiling queue. In a calibration on this "
                  "device, that added {} to each.",
                  counted(it.commands, "command"), format_duration(it.each_ns))};
}

FindingWords describe(const Finding& finding, const evidence::OurTiming& it) {
  return {"clgap's timing of commands",
          fmt::format("Timing commands took {} of the time in which the program ran them.",
                      format_share(finding.cost_ns, it.working_ns))};
}

FindingWords describe(const Finding& finding, const evidence::PageableTransfers& it) {
  std::vector<std::string> transfers;
  transfers.reserve(it.transfers.size());
  double slower_ns = 0;
  for (const auto& [command, bytes, idle_ns, extra_ns] : it.transfers) {
    transfers.push_back(fmt::format("{} for {} of {}", format_duration(idle_ns),
                                    located(command.name, command.site), format_bytes(bytes)));
    slower_ns = std::max(slower_ns, extra_ns);
  }
  std::string text =
      fmt::format("Outside its event, each transfer kept the device idle: {}.", listed(transfers));
  if (it.kernel_overhead_ns)
    text += fmt::format(" For a kernel that is {}.", format_duration(*it.kernel_overhead_ns));
  if (slower_ns > 0)
    text += fmt::format(" Within it, one takes up to {} longer than from pinned memory.",
                        format_duration(slower_ns));
  if (it.blocks_unasked) text += " The call blocks although it was not asked to.";
  return {located("staging copies of pageable memory", finding.site), text};
}

FindingWords describe(const Finding& finding, const evidence::BlockingWaits& it) {
  std::string waited =
      fmt::format("waited {} for {}", counted(it.waits, "time"), counted(it.commands, "command"));
  if (it.results > 0) waited += fmt::format(", {} of them for a result", format_count(it.results));
  const auto waits = static_cast<double>(it.waits);
  const auto commands = static_cast<double>(it.commands);
  return {located(waits >= nearly_all * commands ? "a wait after every command"
                                                 : fmt::format("a wait after every {:.0f} commands",
                                                               std::max(commands / waits, 2.0)),
                  finding.site),
          fmt::format("The program {}. Each time the device idled for {}, until the wait had "
                      "returned and the next command had started.",
                      waited, format_duration(static_cast<double>(finding.cost_ns) / waits))};
}

FindingWords describe(const Finding& finding, const evidence::SmallKernels& it) {
  const auto launches = static_cast<double>(it.launches);
  std::string text = fmt::format(
      "{} ran for {} on average. Apart from any waits, launching one kept the device idle for {}.",
      counted(it.launches, "kernel"), format_duration(it.device_ns / launches),
      format_duration(static_cast<double>(finding.cost_ns) / launches));
  if (it.nearly_empty)
    text += " Most of their own time may be the launch too: `clgap floor` times an empty one.";
  return {"launches of short kernels, such as " + located(it.commonest, finding.site), text};
}

FindingWords describe(const Finding& finding, const evidence::EventLeak& it) {
  return {"events that pile up",
          fmt::format("The program held up to {}, and {} at its end. Each keeps memory in the "
                      "driver; {} asks for them.",
                      counted(it.peak, "event"), format_count(it.at_end),
                      located(it.command, finding.site))};
}

FindingWords describe(const Finding& finding, const evidence::WaitingRead& it) {
  std::string text = fmt::format("The call takes {}, and kernels ahead of it run for {} of that.",
                                 format_duration(it.call_ns), format_duration(it.kernels_ns));
  if (it.device_ns) {
    text += fmt::format(" Moving its {} takes {}.", format_bytes(it.bytes),
                        format_duration(*it.device_ns));
  }
  return {located(it.command, finding.site) + " waits for kernels", text};
}

constexpr const char* spinning_title = "a core spins while the device works";

FindingWords describe(const Finding& /*finding*/, const evidence::Polling& it) {
  return {spinning_title,
          fmt::format("The program polled clGetEventInfo without sleeping for {}. That costs CPU "
                      "time, not wall time.",
                      format_duration(it.polling_ns))};
}

FindingWords describe(const Finding& /*finding*/, const evidence::SpinningDriver& it) {
  return {
      spinning_title,
      fmt::format("The process used {} of CPU time in {}, of which it waited for {}. Unless "
                  "another thread computed meanwhile, the driver spins in its waits. That costs "
                  "CPU time, not wall time.",
                  format_duration(it.cpu_ns), format_duration(it.wall_ns),
                  format_duration(it.waits_ns))};
}

FindingWords describe(const Finding& finding, const evidence::LaunchBound& it) {
  const StreamStats& stream = it.stream;
  const auto each = [&](std::int64_t time_ns) {
    return format_duration(static_cast<double>(time_ns) / static_cast<double>(stream.launches));
  };
  const std::int64_t busy = busy_ns(stream.ledger);
  std::string text = fmt::format(
      "The host took {} for each of {}: {} in the driver's enqueue, {} in other calls and {} in "
      "the program's code. ",
      each(stream.enqueue_ns + stream.calls_ns + stream.own_ns),
      counted(stream.launches, "command"), each(stream.enqueue_ns), each(stream.calls_ns),
      each(stream.own_ns));
  if (it.calibrated && busy > 0) {
    const bool is_rough = stream.error_ns > busy / 2;
    text += fmt::format(
        "The device needed {} ± {} for each, so it could go {}{:.1f} times as fast.", each(busy),
        each(stream.error_ns), is_rough ? "at least " : "",
        std::max(1.0, static_cast<double>(total_ns(stream.ledger)) /
                          static_cast<double>(busy + (is_rough ? stream.error_ns : 0))));
  } else {
    text += fmt::format(
        "{} of the timed ones queued behind others. What events add to a kernel was not measured "
        "on this device, so its share may be overstated and this cost understated.",
        stream.backlog_ratio > 0 ? format_percent(stream.backlog_ratio) : "None");
  }
  return {"the host launches commands more slowly than the device runs them, such as " +
              located(it.commonest, finding.site),
          text};
}

/// "3 s in this and 2 s in that", without the parts that are next to nothing.
std::string parts_text(std::initializer_list<std::pair<std::int64_t, const char*>> parts,
                       std::uint64_t divisor = 1) {
  std::int64_t most_ns = 0;
  for (const auto& part : parts) most_ns = std::max(most_ns, part.first);
  std::vector<std::string> texts;
  for (const auto& [time_ns, words] : parts) {
    if (time_ns <= most_ns / 50) continue;
    texts.push_back(
        fmt::format("{} {}",
                    format_duration(static_cast<double>(time_ns) /
                                    static_cast<double>(std::max<std::uint64_t>(divisor, 1))),
                    words));
  }
  return listed(texts);
}

FindingWords describe(const Finding& finding, const evidence::Compiling& it) {
  const std::string builds = it.builds > 0 ? "in " + counted(it.builds, "build") : "in builds";
  return {
      located("compiling kernels", finding.site),
      fmt::format("The driver compiled while no device worked{}: {}. A cache of compiled kernels "
                  "would save up to {} in later runs.",
                  it.processes > 1 ? ", in " + counted(it.processes, "process") + " together" : "",
                  parts_text({{it.times.builds_ns, builds.c_str()},
                              {it.times.calls_ns, "in making kernels or asking for binaries"},
                              {it.times.launches_ns, "at first launches"}}),
                  format_duration(finding.cost_ns))};
}

FindingWords describe(const Finding& finding, const evidence::StartUp& it) {
  const std::string parts = parts_text({{it.before_opencl_ns, "before its first OpenCL call"},
                                        {it.own_code_ns, "in its own code after that"},
                                        {it.calls_ns, "in OpenCL's set-up"},
                                        {it.warm_up_ns, "in its loop's slow first iterations"}},
                                       it.processes);
  std::string text =
      parts.empty() ? ""
                    : fmt::format("Before its steady state, and apart from compiling, {} {}. ",
                                  it.processes > 1 ? fmt::format("each of {} spent on average",
                                                                 counted(it.processes, "process"))
                                                   : "the program spent",
                                  parts);
  if (!it.lines.empty())
    text += fmt::format("Of that, {}{}. ", it.processes > 1 ? "in the slowest, " : "",
                        lines_text(it.lines));
  if (it.exit_ns > 0) text += fmt::format("The exit took {} more. ", format_duration(it.exit_ns));
  if (it.other_programs_ns > finding.cost_ns / 20)
    text += fmt::format("For {}, only programs that make no OpenCL call ran.",
                        format_duration(it.other_programs_ns));
  return {it.processes > 1 && 2 * it.other_programs_ns < finding.cost_ns
              ? "starting " + counted(it.processes, "process")
              : "the time before the steady state" +
                    (it.lines.empty() ? "" : ", the most at " + it.lines[0].site->label()),
          std::string(trimmed(text))};
}

FindingWords describe(const Finding& finding, const evidence::ShutDown& /*it*/) {
  return {"host work after the last command",
          fmt::format("The job ran on for {} with nothing for a device to do.",
                      format_duration(finding.cost_ns))};
}

FindingWords describe(const Finding& finding, const evidence::DeviceBound& it) {
  std::string text = fmt::format(
      "{} for {} of the time{}.", it.several_devices ? "Every device worked" : "The device worked",
      format_percent(it.busy_share),
      it.in_loop ? " in the loop" : " from the first command to the last");
  if (it.longest) text += fmt::format(" The most went to {}.", located(*it.longest, finding.site));
  const bool only_loop = std::ranges::count(finding.remedies, Remedy::tune_loop) > 0;
  return {only_loop ? "the device is the limit of the steady state" : "the device is the limit",
          text};
}

}  // namespace

FindingWords words_of(const Finding& finding) {
  const Finding own{.id = finding.id,
                    .cost_ns = finding.own_cost_ns.value_or(finding.cost_ns),
                    .site = finding.site,
                    .remedies = finding.remedies};
  FindingWords words =
      std::visit([&](const auto& it) { return describe(own, it); }, finding.evidence);
  // Stored words have their advice already.
  if (!words.advice.empty()) return words;
  if (finding.processes > 1)
    words.text = fmt::format("{} have this. In the one where it costs most: {}",
                             counted(finding.processes, "process"), words.text);
  for (const Remedy remedy : finding.remedies) {
    const std::string_view advice = advice_for(remedy, finding.caller);
    if (words.advice.find(advice) != std::string::npos) continue;
    words.advice += words.advice.empty() ? "" : " ";
    words.advice += advice;
  }
  const auto boosted =
      std::ranges::find_if(finding.remedies, [](Remedy it) { return !boost_for(it).empty(); });
  if (boosted != finding.remedies.end() && !finding.is_of_boosted_job)
    words.advice +=
        fmt::format(" Or, with no change to the program, try `{}`.", boost_for(*boosted));
  return words;
}

}  // namespace clgap
