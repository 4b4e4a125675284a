#pragma once

#include <string>
#include <string_view>
#include <vector>

// The configs that are installed with clgap. `command` is "cycle" or "sweep".
namespace clgap::cli {

/// Sorted, and without ".json". Empty for any other command.
std::vector<std::string> shipped_configs(std::string_view command);

/// The file that the user's CONFIG means: one of that name, or else a shipped config.
std::string config_file(std::string_view command, const std::string& given);

}  // namespace clgap::cli
