#pragma once

#include "daemon/daemon_config.hpp"
#include "daemon/state_folder.hpp"

namespace clgap {

/// Watches jobs until SIGTERM, SIGINT or SIGHUP, and then saves them. Call it before any thread is
/// started.
void run_daemon(const StateFolder& state, const DaemonConfig& config);

}  // namespace clgap
