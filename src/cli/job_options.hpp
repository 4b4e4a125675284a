#pragma once

#include <vector>

#include "cli/command.hpp"
#include "collect/job_environment.hpp"

namespace clgap::cli {

/// `options`, and those that say how a job is recorded.
std::vector<Option> with_job_options(std::vector<Option> options);
JobSettings job_settings(const Arguments& arguments);

/// `defer-waits` is left out because it misleads a program's own timers.
inline constexpr FixChoice usual_fixes{
    .set = bit_of(wire::FixId::pin) | bit_of(wire::FixId::flush) | bit_of(wire::FixId::sleep_waits),
    .needs_tested_driver = true};

/// Reads "all", or names with commas between them.
FixChoice parse_fixes(std::string_view list);

}  // namespace clgap::cli
