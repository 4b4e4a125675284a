#pragma once

#include <cstdlib>
#include <optional>
#include <string>

#include "cli/command.hpp"
#include "daemon/state_folder.hpp"

namespace clgap::cli {

inline Option state_option() {
  return {"--state", "DIR", "The daemon's folder, on a local disk (default: $CLGAP_STATE)"};
}

inline std::optional<StateFolder> given_state(const Arguments& arguments) {
  if (const std::optional<std::string> folder = arguments.text("--state"))
    return StateFolder(*folder);
  const char* folder = std::getenv(state_variable);
  return folder == nullptr ? std::nullopt : std::optional(StateFolder(folder));
}

inline StateFolder needed_state(const Arguments& arguments) {
  if (std::optional<StateFolder> state = given_state(arguments)) return *state;
  throw InputError("name the daemon's folder with --state DIR.");
}

}  // namespace clgap::cli
