#pragma once

#include <string>
#include <vector>

#include "analysis/analyser.hpp"
#include "analysis/result.hpp"

namespace clgap::cli {

/// Analyses the traces, in one pass over each.
Result analyse_traces(const std::vector<std::string>& files, const AnalyserOptions& options);

/// Orders a recording's runs by rank, diagnoses them, and adds what is said of them as a whole.
void complete_recording(Result& result);

}  // namespace clgap::cli
