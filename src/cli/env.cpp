#include <fmt/format.h>

#include <map>

#include "base/files.hpp"
#include "base/text.hpp"
#include "cli/job_options.hpp"
#include "cli/state_option.hpp"
#include "wire/pool.hpp"
#include "wire/settings.hpp"

namespace clgap::cli {
namespace {

int run_env(const Arguments& arguments) {
  JobSettings settings = job_settings(arguments);
  const auto parse = [](std::string_view list) {
    return list.empty() ? usual_fixes : parse_fixes(list);
  };
  settings.fixes = arguments.parsed("--boost", parse).value_or(FixChoice());
  const std::string name = arguments.text("--name").value_or("");
  constexpr std::size_t longest = sizeof(wire::Labels::workload) - 1;
  if (name.size() > longest)
    throw InputError(fmt::format("--name may have at most {} bytes.", longest));
  const StateFolder state = needed_state(arguments);
  state.prepare();
  if (access(state.spool().c_str(), W_OK | X_OK) != 0)
    throw InputError(fmt::format("jobs could not write to {}: {}.",
                                 in_quotes(state.spool().string()), errno_text()));

  std::map<std::string, std::string> variables =
      recorder_variables(state.spool(), state.recorder_link(), settings);
  variables[state_variable] = state.path();
  variables[wire::name_variable] = name;
  std::string lines;
  // Each ends in a semicolon, so that they also work where `eval` gets them without quotes.
  for (const auto& [variable, value] : variables)
    lines += value.empty() ? fmt::format("unset {};\n", variable)
                           : fmt::format("export {}={};\n", variable, shell_word(value));
  if (!write_all(STDOUT_FILENO, lines))
    throw InputError("cannot print the exports: " + errno_text() + ".");
  return status_of(ExitStatus::done);
}

}  // namespace

Command env_command() {
  return {"env", "Print the exports that make a shell's programs report to a daemon",
          with_job_options(
              {state_option(),
               {"--name", "NAME", "The workload label (default: each program's or script's name)"},
               {"--boost", "[LIST]", "Boost them too, with these fixes (default: as for boost)"}}),
          run_env};
}

}  // namespace clgap::cli
