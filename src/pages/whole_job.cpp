#include "pages/whole_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/format.hpp"
#include "pages/advice.hpp"
#include "pages/run.hpp"
#include "pages/run_figures.hpp"

namespace clgap {
namespace {

/// Processes that share a row.
struct Group {
  std::string label;
  std::vector<double> walls_ns;
  EnumArray<LedgerClass, double> ledger;
  std::uint64_t commands = 0;
  MaybeNs idle_for_slowest_ns;
  bool complete = true;

  [[nodiscard]] Ledger mean() const {
    Ledger each;
    for (const LedgerClass kind : all_of<LedgerClass>())
      each[kind] = round_ns(ledger[kind] / static_cast<double>(walls_ns.size()));
    return each;
  }
};

std::vector<Group> groups_of(std::span<const Run> runs) {
  std::vector<Group> groups;
  std::map<std::string, std::size_t> positions;
  for (const Run& run : runs) {
    constexpr std::size_t few = 8;
    const bool alone = runs.size() <= few || run.rank || !run.recording;
    const std::size_t position =
        alone ? groups.size() : positions.try_emplace(run.name, groups.size()).first->second;
    if (position == groups.size()) groups.push_back({label_of(run)});
    Group& group = groups[position];
    group.walls_ns.push_back(static_cast<double>(run.wall_ns));
    if (group.walls_ns.size() > 1)
      group.label = fmt::format("{} × {}", format_count(group.walls_ns.size()), run.name);
    for (const LedgerClass kind : all_of<LedgerClass>())
      group.ledger[kind] += static_cast<double>(run.ledger[kind]);
    group.commands += command_count(run);
    group.idle_for_slowest_ns = run.idle_for_slowest_ns;
    group.complete = group.complete && run.complete;
  }
  return groups;
}

Table table_of(std::span<const Group> groups) {
  const bool spreads =
      std::ranges::any_of(groups, [](const Group& it) { return it.walls_ns.size() > 1; });
  const bool ranks = std::ranges::any_of(
      groups, [](const Group& it) { return it.idle_for_slowest_ns.has_value(); });
  const bool unknown = std::ranges::any_of(
      groups, [](const Group& it) { return it.ledger[LedgerClass::unknown] > 0; });
  Table table{.header = {spreads ? "mean of each" : "", "wall time", "device", "own code",
                         "overhead", "commands"}};
  if (unknown) table.header.emplace_back("unknown");
  if (spreads || ranks) table.header.emplace_back(ranks ? "idle for others" : "spread");
  table.alignment = "l" + std::string(table.header.size() - 1, 'r');
  for (const Group& group : groups) {
    const Ledger each = group.mean();
    const std::int64_t unknown_ns = each[LedgerClass::unknown];
    auto& row = table.rows.emplace_back(std::vector<Cell>{
        group.label + (group.complete ? "" : ", incomplete"), time_cell(total_ns(each)),
        time_cell(busy_ns(each)), time_cell(each[LedgerClass::host]),
        time_cell(overhead_ns(each) - unknown_ns),
        count_cell(group.commands / group.walls_ns.size())});
    if (unknown) row.push_back(unknown_ns > 0 ? time_cell(unknown_ns) : "");
    const auto [least_ns, most_ns] = std::ranges::minmax(group.walls_ns);
    if (ranks) {
      row.push_back(time_cell(group.idle_for_slowest_ns));
    } else if (spreads) {
      row.emplace_back(group.walls_ns.size() == 1
                           ? ""
                           : format_duration(least_ns) + " to " + format_duration(most_ns));
    }
  }
  return table;
}

void write_ranks_idle(Page& page, std::span<const Run> runs) {
  double sum_ns = 0;
  double walls_ns = 0;
  double ranks = 0;
  for (const Run& run : runs) {
    if (!run.idle_for_slowest_ns) continue;
    sum_ns += static_cast<double>(*run.idle_for_slowest_ns);
    walls_ns += static_cast<double>(run.wall_ns);
    ++ranks;
  }
  if (ranks == 0) return;
  page.lead(fmt::format(
      "A rank is idle for {} on average ({}) while the one with the most OpenCL work "
      "goes on. Waiting for other ranks counts as its own code.",
      format_duration(sum_ns / ranks), format_percent(sum_ns / std::max(walls_ns, 1.0))));
}

/// Of each device that worked, over all processes.
std::vector<double> busy_by_device(std::span<const Run> runs) {
  std::map<std::tuple<std::string, std::string, std::size_t>, double> devices;
  for (const Run& run : runs) {
    for (std::size_t i = 0; i < run.devices.size(); ++i) {
      const DeviceUse& it = run.devices[i];
      // Without an address, only its place among a process's devices tells it from its like.
      if (it.busy_ns > 0)
        devices[{run.host, it.info.id + it.info.name, it.info.id.empty() ? i : 0}] +=
            static_cast<double>(*it.busy_ns);
    }
  }
  std::vector<double> times_ns;
  times_ns.reserve(devices.size());
  for (const auto& entry : devices) times_ns.push_back(entry.second);
  return times_ns;
}

}  // namespace

std::string label_of(const Run& run) {
  if (run.rank) return fmt::format("{} (rank {} on {})", run.name, *run.rank, run.host);
  return run.recording ? fmt::format("{} (process {})", run.name, run.pid) : run.name;
}

void draw_run_ledger(Page& page, const Run& run) {
  draw_ledger(page, run.ledger,
              fmt::format("Where did the {} with OpenCL go?", format_duration(run.wall_ns)),
              fmt::format("Each class to within {}.", format_duration(run.ledger_error_ns)));
}

std::string headline_of(const JobTimes& times, std::span<const Run> runs) {
  const auto part = [&](std::int64_t ns) {
    return fmt::format("{} ({})", format_duration(ns), format_share(ns, times.wall_ns));
  };
  const std::vector<double> devices_ns = busy_by_device(runs);
  std::string device = "The device worked for " + part(times.busy_ns);
  if (devices_ns.size() > 1) {
    const auto share = [&](double ns) {
      return format_share(std::min(round_ns(ns), times.busy_ns), times.wall_ns);
    };
    const auto [least_ns, most_ns] = std::ranges::minmax(devices_ns);
    device = fmt::format("Its {} worked for {} to {} of it each",
                         counted(devices_ns.size(), "device"), share(least_ns), share(most_ns));
  }
  if (times.idle_error_ns > times.wall_ns / 20)
    device += ", give or take " + format_duration(times.idle_error_ns);
  if (times.wall_ns - times.busy_ns - times.idle_ns > times.wall_ns / 20)
    device = "The device was idle for at least " + part(times.idle_ns);
  return fmt::format("{} {}: {} of start-up, {} of steady state and {} of shut-down. {}.",
                     times.from_launch ? "The job took" : "The recorded part of the job took",
                     format_duration(times.wall_ns), format_duration(times.start_up_ns),
                     format_duration(times.steady_ns), format_duration(times.shut_down_ns), device);
}

std::string unexplained_text(const JobTimes& times) {
  return fmt::format("No finding explains {} of the {} in which no device worked.",
                     format_duration(times.unexplained_ns), format_duration(times.idle_ns));
}

std::string slowest_text(std::span<const Run> runs, const Run& slowest) {
  std::vector<double> walls;
  walls.reserve(runs.size());
  for (const Run& run : runs) walls.push_back(static_cast<double>(run.wall_ns));
  const double lead = (static_cast<double>(slowest.wall_ns) / std::max(median(walls), 1.0)) - 1;
  return fmt::format("The slowest of {} is {}: {}, {} above the median.",
                     counted(runs.size(), "run"), label_of(slowest),
                     format_duration(slowest.wall_ns), format_percent(lead));
}

void write_job_projection(Page& page, const RecordingResult& recording, const Run& slowest) {
  if (!slowest.projection || !recording.whole || !recording.whole->times ||
      recording.whole->processes != 1)
    return;
  const std::int64_t outside_ns = recording.whole->times->wall_ns - slowest.wall_ns;
  // It would only repeat the process's own projection.
  if (outside_ns < slowest.projection->wall.value_ns / 100) return;
  page.lead(fmt::format("At {}, the whole job would take {}, with its {} outside OpenCL.",
                        counted(slowest.projection->iterations, "iteration"),
                        format_duration(outside_ns + slowest.projection->wall.value_ns),
                        format_duration(outside_ns)));
}

void write_whole_job(Page& page, const RecordingResult& recording, std::span<const Run> runs,
                     const Run& slowest) {
  const JobTimes& times = *recording.whole->times;
  page.lead(headline_of(times, runs), Tone::strong);
  write_job_projection(page, recording, slowest);
  draw_fixes(page, recording.findings, times.wall_ns);
  if (recording.whole->processes == 1) draw_run_ledger(page, slowest);
  write_findings(page, recording.findings, times.wall_ns);
  page.blank_line();
  page.lead(unexplained_text(times));
}

void write_processes(Page& page, std::span<const Run> runs, const Run& slowest,
                     const std::optional<Whole>& whole) {
  page.blank_line();
  page.lead(slowest_text(runs, slowest), Tone::strong);
  write_ranks_idle(page, runs);

  const std::vector<Group> groups = groups_of(runs);
  constexpr std::size_t most_bars = 64;
  Bars bars{.key = Bars::Key::names};
  for (const Group& group : std::span(groups).first(std::min(groups.size(), most_bars)))
    bars.bars.push_back(ledger_bar(group.label, group.mean()));
  page.draw({"runs",
             groups.size() > most_bars ? fmt::format("The first {} runs", most_bars)
                                       : "The runs side by side",
             "", std::move(bars)});
  page.table(table_of(groups));
  if (!whole || whole->recording_cost_ns == 0) return;
  page.lead(fmt::format("Recording cost the {} about {} in all, their set-up included.",
                        counted(whole->processes, "process"),
                        format_duration(whole->recording_cost_ns)));
}

}  // namespace clgap
