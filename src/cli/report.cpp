#include <fmt/core.h>

#include <algorithm>

#include "advice/projection.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "cli/saved_results.hpp"
#include "cli/trace_analysis.hpp"

namespace clgap::cli {
namespace {

AnalyserOptions window_from(const Arguments& arguments) {
  const auto parse = [](std::string_view text) {
    return parse_duration(text, std::chrono::seconds(1));
  };
  const AnalyserOptions options{arguments.parsed("--from", parse), arguments.parsed("--to", parse)};
  if (options.to && *options.to <= options.from.value_or(Nanos::zero())) {
    throw InputError("--to must lie after --from, and after the start.");
  }
  return options;
}

void project_runs(Result& result, std::optional<std::uint64_t> iterations) {
  if (!iterations) return;
  if (!std::holds_alternative<RecordingResult>(result.detail)) {
    throw InputError("--iterations projects a recording, and this report is of another kind.");
  }
  for (Run& run : result.runs) project(run, *iterations);
  if (std::ranges::none_of(result.runs, [](const Run& it) { return it.projection.has_value(); })) {
    result.warnings.emplace_back(
        "No loop was found that the program waits for, so --iterations has nothing to project.");
  }
}

int run(const Arguments& arguments) {
  const std::optional<std::uint64_t> iterations =
      arguments.parsed("--iterations", parse_iterations);
  const std::vector<std::string> files = arguments.all("TRACE");
  const AnalyserOptions options = window_from(arguments);
  const Outputs outputs(arguments, files);
  if (const auto report = std::ranges::find_if(files, is_json); report != files.end()) {
    if (files.size() > 1 || options.from || options.to) {
      throw InputError(
          in_quotes(*report) +
          " is a saved report, which can only be printed alone and whole. Give its trace.");
    }
    Result result = saved_report(*report);
    project_runs(result, iterations);
    outputs.emit(result);
    return status_of(ExitStatus::done);
  }
  Result result = analyse_traces(files, options);
  project_runs(result, iterations);
  const bool empty =
      std::ranges::all_of(result.runs, [](const Run& it) { return it.wall_ns == 0; });
  if (options.from && !result.runs.empty() && empty && result.warnings.empty()) {
    result.warnings.push_back(fmt::format("Every run had ended before --from {}.",
                                          format_duration(options.from->count())));
  }
  outputs.emit(result);
  return status_of(ExitStatus::done);
}

}  // namespace

Command report_command() {
  return {"report", "Analyse traces, or print a saved JSON report again",
          with_output_options(
              {{.names = "TRACE",
                .help = "Traces, such as one for each rank",
                .many = true,
                .required = true},
               {"--from", "T", "Leave out what came before this time of each run, such as 90s"},
               {"--to", "T", "Leave out what came after this time"},
               {"--iterations", "N", "Project each run to this many iterations of its loop"}}),
          run};
}

}  // namespace clgap::cli
