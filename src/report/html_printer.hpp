#pragma once

#include <string>

#include "analysis/result.hpp"

namespace clgap {

/// One file that loads nothing else.
std::string print_html(const Result& result);

}  // namespace clgap
