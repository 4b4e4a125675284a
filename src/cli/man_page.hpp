#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace clgap::cli {

/// clgap(1), in roff. `program` has the options that come without a command.
std::string man_page(const Command& program, const std::vector<Command>& commands);

}  // namespace clgap::cli
