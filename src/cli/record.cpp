#include <spdlog/spdlog.h>

#include <algorithm>

#include "analysis/sampling/recording_cost.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/calibration_process.hpp"
#include "cli/command.hpp"
#include "cli/job_options.hpp"
#include "cli/outputs.hpp"
#include "cli/trace_options.hpp"
#include "collect/boost_outcome.hpp"
#include "collect/collector.hpp"
#include "collect/job.hpp"
#include "collect/job_environment.hpp"
#include "collect/spool.hpp"
#include "output/json_printer.hpp"
#include "report/trace_analysis.hpp"
#include "wire/settings.hpp"

namespace clgap::cli {
namespace {

/// Each calibration is made once, and stored for `report`.
std::vector<Calibration> calibrate_for(const std::vector<UncalibratedRun>& runs,
                                       TraceWriter& trace) {
  std::vector<Calibration> calibrations;
  std::vector<std::string> tried;
  for (const UncalibratedRun& it : runs) {
    const DeviceInfo* device = needs_calibration(it.run) ? busiest_device(it.run) : nullptr;
    if (device == nullptr || std::ranges::count(tried, device->name) > 0) continue;
    tried.push_back(device->name);
    if (const std::optional<Calibration> calibration = calibrate_in_child(*device)) {
      trace.write(BlockKind::calibration, 0, calibration_json(*calibration));
      calibrations.push_back(*calibration);
    }
  }
  return calibrations;
}

/// The files that no output may replace: the program, whatever its arguments may name, and those
/// that it inherits.
std::vector<std::string> files_of(const std::vector<std::string>& program) {
  std::vector<std::string> files;
  for (const std::string& word : program) {
    files.push_back(word);
    if (const std::size_t equals = word.find('='); equals != std::string::npos)
      files.push_back(word.substr(equals + 1));
    // It may be a line for a shell or an interpreter.
    constexpr std::string_view between_words = " \t\n'\"<>|;&(),=";
    for (std::size_t at = 0, end = 0; at < word.size(); at = end + 1) {
      end = std::min(word.find_first_of(between_words, at), word.size());
      if (std::error_code absent; std::filesystem::exists(word.substr(at, end - at), absent))
        files.push_back(word.substr(at, end - at));
    }
  }
  std::erase_if(files, [](const std::string& it) { return it.empty() || it == "-"; });
  std::error_code gone;
  for (const auto& open : std::filesystem::directory_iterator("/proc/self/fd", gone)) {
    if (open.is_regular_file(gone)) files.push_back(std::filesystem::read_symlink(open, gone));
  }
  return files;
}

Result collect(Job& job, Collector& collector, TraceWriter& trace, bool may_calibrate) {
  while (!job.wait(collector.poll(), [&] { collector.note_stop(); })) {
  }
  const Nanos wall = host_now() - job.launched();
  // The signal that ended the job may still be pending here too, so it takes a while to count.
  const HostTime patience = host_now() + std::chrono::seconds(1);
  bool stopped = false;
  const auto interrupted = [&] {
    return stopped = (Job::takes_stop_request() && host_now() > patience) || stopped;
  };
  std::vector<UncalibratedRun> runs = collector.finish(job.signal(), interrupted);
  Result result{.detail = RecordingResult{.traces = {trace.file().path()}},
                .warnings = collector.warnings()};
  Launch launch = collector.launch();
  launch.wall_ns = wall.count();
  launch.clock_start_ns = job.launched().time_since_epoch().count();
  launch.start_unix_ns = unix_now_ns() - (host_now() - job.launched()).count();
  // What the program left running is recorded a little longer.
  for (const UncalibratedRun& it : runs) launch.wall_ns = std::max(launch.wall_ns, it.run.wall_ns);
  trace.write(BlockKind::launch, 0, launch_json(launch));
  // Whoever ended the job is waiting for this process to end too.
  const std::vector<Calibration> calibrations = may_calibrate && !job.signal() && !stopped
                                                    ? calibrate_for(runs, trace)
                                                    : std::vector<Calibration>();
  for (UncalibratedRun& it : runs) result.runs.push_back(std::move(it).calibrated(calibrations));
  for (std::size_t i = 0; i < runs.size(); ++i) {
    collector.readings(i).report(result.runs[i]);
    if (result.runs[i].boost) trace.write(BlockKind::boost, i, boost_json(*result.runs[i].boost));
  }
  trace.finish();
  complete_recording(result, {{{runs.size(), launch}}});
  if (const std::optional<std::string>& failure = trace.file().failure()) {
    result.warnings.push_back(
        fmt::format("The trace stops after {}: {}. This summary covers the whole job.",
                    format_bytes(trace.file().bytes()), *failure));
  }
  return result;
}

/// Returns the job once it has ended, so that all else is cleaned up before this process ends
/// alike.
Job record(const Arguments& arguments, bool boosts) {
  const std::vector<std::string> program = arguments.all("PROGRAM");
  if (program.empty())
    throw InputError(fmt::format("name a program, as in: clgap {} -- python3 job.py",
                                 boosts ? "boost" : "record"));
  JobSettings settings = job_settings(arguments);
  if (boosts) {
    settings.trial = arguments.has("--trial");
    settings.fixes = arguments.parsed("--fixes", parse_fixes)
                         .value_or(settings.trial ? parse_fixes("all") : usual_fixes);
  }
  const std::string usual_name =
      wire::rank_from_environment() < 0 ? "clgap-%p.clgap" : "clgap-%r-%h-%p.clgap";
  const std::string name =
      arguments.parsed("--output", expand_name).value_or(expand_name(usual_name));
  std::vector<std::string> taken = files_of(program);
  refuse_to_replace("-o", name, taken);
  taken.push_back(name);
  const Outputs outputs(arguments, "recording", std::move(taken), Outputs::Role::wrapper);
  const std::uint64_t detail_bytes =
      arguments.parsed("--max-detail", parse_bytes).value_or(TraceWriter::default_detail_bytes);
  const Spool spool;
  const std::vector<std::string> environment = job_environment(spool.path(), settings);
  // A bad path is refused before the job starts, but an earlier trace stays until it has started.
  std::optional<TraceWriter> trace;
  std::error_code absent;
  if (arguments.has("--force") && std::filesystem::is_regular_file(name, absent)) {
    const OutputFile writable(name);
  } else {
    trace.emplace(name, arguments.has("--force"), detail_bytes);
  }

  Job job(program, environment);
  try {
    if (!trace) trace.emplace(name, true, detail_bytes);
    Collector collector(spool, job.pid(), *trace, settings.host_samples);
    Result result = collect(job, collector, *trace, !arguments.has("--no-calibration"));
    if (auto& fixes = std::get<RecordingResult>(result.detail).fixes; boosts && fixes.empty())
      fixes = outcome_of({.asked = settings.fixes.set}).fixes;
    outputs.emit(result);
    if (trace->file().was_disturbed()) {
      spdlog::warn("the trace {} was moved, removed or overwritten while the job ran.",
                   in_quotes(name));
    } else {
      spdlog::info("the trace is {} ({})", in_quotes(name), format_bytes(trace->file().bytes()));
    }
  } catch (const std::exception& error) {
    // The job's outcome matters more than ours.
    spdlog::error(error.what());
    while (!job.wait(std::chrono::hours(1))) {
    }
  }
  return job;
}

int run_record(bool boosts, const Arguments& arguments) {
  try {
    return record(arguments, boosts).end_likewise();
  } catch (const StartError& error) {
    spdlog::error(error.what());
    return error.status;
  }
}

std::vector<Option> with_record_options(std::vector<Option> own) {
  const std::vector<Option> options = with_output_options(
      "recording", with_job_options({
                       {"-o,--output", "TRACE",
                        "%h is the host, %p the process id, %r the rank (default: clgap-%p.clgap)"},
                       force_option(),
                       {"--max-detail", "SIZE",
                        "Past this size the trace holds only summaries (default: 1 GiB)"},
                       {"--no-calibration", "",
                        "Do not use the device after the job, to measure the cost of timing"},
                   }));
  own.insert(own.end(), options.begin(), options.end());
  own.push_back(
      {.names = "PROGRAM", .help = "After --: the program and its arguments", .many = true});
  return own;
}

}  // namespace

Command record_command() {
  return {"record", "Record an unmodified program and its children", with_record_options({}),
          std::bind_front(run_record, false), true};
}

Command boost_command() {
  return {
      "boost", "Run an unmodified program with the fixes that prove to make it faster",
      with_record_options(
          {{"--fixes", "LIST",
            "Any of pin, flush, sleep-waits and defer-waits, or all (default: flush, sleep-waits, "
            "and pin on NVIDIA's driver). Under defer-waits, the program's own timers no longer "
            "measure its kernels"},
           {"--trial", "", "Keep switching all fixes, or those named, to measure each"}}),
      std::bind_front(run_record, true), true};
}

}  // namespace clgap::cli
