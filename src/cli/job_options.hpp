#pragma once

#include <vector>

#include "cli/command.hpp"
#include "collect/job_environment.hpp"

namespace clgap::cli {

/// `options`, and those that say how a job is recorded.
std::vector<Option> with_job_options(std::vector<Option> options);
JobSettings job_settings(const Arguments& arguments);

}  // namespace clgap::cli
