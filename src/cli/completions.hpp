#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

// Completion scripts. `program` has the options that come without a command.
namespace clgap::cli {

std::string bash_completion(const Command& program, const std::vector<Command>& commands);
std::string zsh_completion(const Command& program, const std::vector<Command>& commands);
std::string fish_completion(const Command& program, const std::vector<Command>& commands);

}  // namespace clgap::cli
