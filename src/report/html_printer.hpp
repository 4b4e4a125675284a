#pragma once

#include <string>

#include "analysis/result.hpp"

namespace clgap {

/// One file that loads nothing else.
std::string print_html(const Result& result);
/// A daemon's page of jobs, which links to each and renews itself.
std::string print_live_html(const Result& jobs);

}  // namespace clgap
