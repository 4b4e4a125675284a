#include "cli/outputs.hpp"

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <string_view>

#include "base/text.hpp"
#include "cli/trace_options.hpp"
#include "report/json_printer.hpp"
#include "report/text_printer.hpp"
#include "trace/block_file.hpp"

namespace clgap::cli {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool is_terminal(int descriptor) { return isatty(descriptor) == 1 && variable("TERM") != "dumb"; }

std::vector<Option> with_output_options(std::vector<Option> options) {
  options.push_back({"--json", "FILE", "Write the JSON report; - is standard output"});
  options.push_back({"--details", "", "Print everything, not only the summary"});
  return options;
}

Option device_option() {
  return {"--device", "WHICH", "An index, a type or part of a name (default: the first GPU)"};
}

OutputFile output_beside(const std::string& option, const std::string& path,
                         const std::vector<std::string>& inputs) {
  for (const std::string& input : inputs) {
    std::error_code absent;
    if (input != path && !std::filesystem::equivalent(input, path, absent)) continue;
    throw InputError(option + " would replace " + in_quotes(input) + ". Choose another path.");
  }
  if (is_trace_start(start_of_file(path))) {
    throw InputError(option + " would replace the trace " + in_quotes(path) +
                     ". Choose another path.");
  }
  return OutputFile(path);
}

Outputs::Outputs(const Arguments& arguments, const std::vector<std::string>& inputs,
                 int text_descriptor)
    : details_(arguments.has("--details")), text_descriptor_(text_descriptor) {
  std::optional<std::string> path = arguments.text("--json");
  if (!path) return;
  // Like its trace, the report of each rank needs a name of its own.
  if (text_descriptor != STDOUT_FILENO) path = expand_name(*path);
  json_ = output_beside("--json", *path, inputs);
  // What a driver or a kernel's printf writes must not get into the JSON.
  if (json_->is_standard_output() && text_descriptor == STDOUT_FILENO)
    dup2(STDERR_FILENO, STDOUT_FILENO);
}

void Outputs::emit(const Result& result) const {
  // A reader that has gone, or a full disk, must not cost the other output.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  const bool json_has_stdout = json_ && json_->is_standard_output();
  std::string text_failure;
  if (!json_has_stdout || text_descriptor_ != STDOUT_FILENO) {
    const TextOptions options{is_terminal(text_descriptor_) && variable("NO_COLOR").empty(),
                              details_};
    if (!write_all(text_descriptor_, print_text(result, options)) && errno != EPIPE) {
      text_failure = errno_text();
    }
  }
  if (json_) json_->write(print_json(result));
  if (!text_failure.empty()) throw InputError("cannot print the report: " + text_failure + ".");
}

}  // namespace clgap::cli
