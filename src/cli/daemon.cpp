#include "daemon/daemon.hpp"
#include "cli/state_option.hpp"

namespace clgap::cli {
namespace {

int run(const Arguments& arguments) {
  const StateFolder state = needed_state(arguments);
  const std::optional<std::string> file = arguments.text("--config");
  DaemonConfig config = file ? read_daemon_config(ConfigValue::load(*file)) : DaemonConfig{};
  config.listen = arguments.parsed("--listen", parse_address).value_or(config.listen);
  config.host = arguments.text("--host").value_or(config.host);
  if (const std::optional<std::string> folder = arguments.text("--reports"))
    config.reports = *folder;
  run_daemon(state, config);
  return status_of(ExitStatus::done);
}

}  // namespace

Command daemon_command() {
  return {"daemon",
          "Watch running jobs, and serve their metrics and reports",
          {state_option(),
           {"--listen", "HOST:PORT", "Where to serve (default: 127.0.0.1:9744)"},
           {"--config", "FILE", "Retention, limits and scheduled cycles"},
           {"--reports", "DIR", "Where each job's JSON report goes (default: in the state folder)"},
           {"--host", "NAME", "What reports call this machine (default: its host name)"}},
          run};
}

}  // namespace clgap::cli
