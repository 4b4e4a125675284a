#pragma once

#include <string>

#include "analysis/result.hpp"

namespace clgap {

struct TextOptions {
  bool colour = false;
  /// Every run in full, where the default is a summary.
  bool details = false;
};

std::string print_text(const Result& result, const TextOptions& options);

}  // namespace clgap
