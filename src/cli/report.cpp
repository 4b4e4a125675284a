#include <fmt/core.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"
#include "cli/trace_analysis.hpp"
#include "report/json_reader.hpp"

namespace clgap::cli {
namespace {

constexpr std::uint64_t most_report_bytes = 256U << 20U;

/// A pipe is taken to be a trace.
bool is_json(const std::string& file) {
  const std::string start = start_of_file(file);
  std::string_view text = start;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  return trimmed(text).starts_with('{');
}

Result saved_report(const std::string& file) {
  const std::string text = read_file(file, most_report_bytes);
  try {
    return read_json(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} is not a trace, and cannot be read as a report: {}",
                                 in_quotes(file), error.what()));
  }
}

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

int run(const Arguments& arguments) {
  const std::vector<std::string> files = arguments.all("TRACE");
  const AnalyserOptions options = window_from(arguments);
  const Outputs outputs(arguments, files);
  if (const auto report = std::ranges::find_if(files, is_json); report != files.end()) {
    if (files.size() > 1 || options.from || options.to) {
      throw InputError(
          in_quotes(*report) +
          " is a saved report, which can only be printed alone and whole. Give its trace.");
    }
    outputs.emit(saved_report(*report));
    return status_of(ExitStatus::done);
  }
  Result result = analyse_traces(files, options);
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
               {"--to", "T", "Leave out what came after this time"}}),
          run};
}

}  // namespace clgap::cli
