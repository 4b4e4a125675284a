#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/text.hpp"
#include "layout/kinds.hpp"
#include "layout/run.hpp"
#include "layout/run_figures.hpp"

namespace clgap {
namespace {

/// Well past the pauses of a healthy job.
constexpr std::int64_t notable_silence_ns = 5'000'000'000;

/// What there is to know first.
std::string note_of(const JobStatus& job, bool with_site) {
  if (job.pulse && job.pulse->call)
    return fmt::format("in {} for {}", job.pulse->call->name,
                       format_duration(job.pulse->call->duration_ns));
  if (job.pulse && job.pulse->silent_ns > notable_silence_ns)
    return "no OpenCL call for " + format_duration(job.pulse->silent_ns);
  std::string note = job.lost > 0 ? counted(job.lost, "record") + " lost. " : "";
  if (job.unfinished_call) return note + "ended inside " + *job.unfinished_call;
  if (job.info.state == JobState::cut) return note + "cut short";
  if (!job.finding) return note;
  const std::string id(name_of(job.finding->id));
  if (job.finding->cost_ns == 0) return note + id;
  return located(fmt::format("{}{} {}", note, id, format_share(job.finding->cost_ns, job.wall_ns)),
                 with_site ? job.finding->site : std::nullopt);
}

Cell rate_cell(const JobStatus& job) {
  std::optional<double> rate = job.pulse ? job.pulse->iterations_per_second : std::nullopt;
  if (!job.pulse && job.period_ns > 0) rate = 1e9 / static_cast<double>(*job.period_ns);
  if (!rate) return "-";
  return {*rate >= 99.5 ? format_count(static_cast<std::uint64_t>(round_ns(*rate)))
                        : fmt::format("{:.3g}", *rate),
          rate};
}

void write_jobs(Page& page, const std::vector<const JobStatus*>& jobs, bool details) {
  const bool running = jobs[0]->info.state == JobState::running;
  Table table{
      "rlrrrrr", {"id", "workload", "time", "iter/s", "device", "own code", "overhead"}, {}, true};
  const bool unknown = std::ranges::any_of(jobs, [](const JobStatus* it) {
    return it->ledger[LedgerClass::unknown] > it->wall_ns / 200;
  });
  const auto add_column = [&](char side, const char* title) {
    table.alignment += side;
    table.header.emplace_back(title);
  };
  if (unknown) add_column('r', "unknown");
  if (page.illustrated() && running) {
    add_column('r', "duty, 10 s");
    add_column('r', "memory");
  }
  if (page.illustrated() || !running) add_column('r', "started");
  add_column('l', "");

  Bars bars{.key = Bars::Key::names, .as_shares = true};
  for (const JobStatus* job : jobs) {
    const Ledger& ledger = job->ledger;
    const std::string name =
        job->info.workload + (job->info.rank ? fmt::format(" [{}]", *job->info.rank) : "");
    std::vector<Cell>& row = table.rows.emplace_back();
    row = {{std::to_string(job->info.id), static_cast<double>(job->info.id)},
           page.illustrated() ? name : shortened(printable(name), 20),
           time_cell(job->wall_ns),
           rate_cell(*job),
           share_cell(busy_ns(ledger), job->wall_ns),
           share_cell(ledger[LedgerClass::host], job->wall_ns),
           share_cell(overhead_ns(ledger) - ledger[LedgerClass::unknown], job->wall_ns)};
    row[1].job = job->info.id;
    if (unknown) row.push_back(share_cell(ledger[LedgerClass::unknown], job->wall_ns));
    if (page.illustrated() && running) {
      row.push_back(job->pulse && job->pulse->duty_cycle ? percent_cell(*job->pulse->duty_cycle)
                                                         : "-");
      row.push_back(job->pulse ? bytes_cell(job->pulse->memory_used_bytes) : "-");
    }
    if (page.illustrated() || !running)
      row.emplace_back(
          fmt::format("{:%m-%d %H:%M}", fmt::localtime(job->info.started_unix_ns / 1'000'000'000)));
    row.emplace_back(note_of(*job, page.illustrated() || running));
    bars.bars.push_back(ledger_bar(fmt::format("{}: {}", job->info.id, name), ledger));
  }
  page.heading(running ? "Running" : "Ended", "(shares are of each job's whole time)");
  page.table(std::move(table));
  page.draw({running ? "running" : "ended", "Where their time goes", "", std::move(bars)});
  for (const JobStatus* job : jobs) {
    if (details && !page.illustrated())
      page.say(fmt::format("{}{}", job_text(job->info, job->host),
                           job->finding ? " " + job->finding->title + "." : ""));
  }
}

}  // namespace

std::string job_text(const JobInfo& job, const std::string& host) {
  std::string text =
      fmt::format("Job {} of {} on {}, started {:%Y-%m-%d %H:%M:%S} by user {}", job.id,
                  job.workload, host, fmt::localtime(job.started_unix_ns / 1'000'000'000), job.uid);
  if (job.slurm_job) text += ", in Slurm job " + *job.slurm_job;
  if (job.pod)
    text += fmt::format(", in pod {}{}",
                        job.kubernetes_namespace ? *job.kubernetes_namespace + "/" : "", *job.pod);
  return text + ".";
}

void write_page(Page& page, const Result& /*result*/, const JobsResult& jobs, bool details) {
  std::array<std::vector<const JobStatus*>, 2> groups;
  for (const JobStatus& job : jobs.jobs)
    groups.at(job.info.state == JobState::running ? 0 : 1).push_back(&job);
  page.lead(groups[0].empty() ? "No job is running."
                              : fmt::format("{} {} running.", counted(groups[0].size(), "job"),
                                            groups[0].size() == 1 ? "is" : "are"),
            Tone::strong);
  if (jobs.jobs.empty())
    page.lead("A shell's programs are watched after `eval \"$(clgap env --state DIR)\"`.");
  for (const auto& group : groups) {
    if (!group.empty()) write_jobs(page, group, details);
  }
}

}  // namespace clgap
