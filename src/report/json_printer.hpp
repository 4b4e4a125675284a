#pragma once

#include <string>

#include "analysis/result.hpp"

namespace clgap {

/// The report that schemas/report.schema.json describes.
std::string print_json(Result result);

/// The parts that a trace stores as JSON.
std::string run_json(Run run);
std::string calibration_json(Calibration calibration);

}  // namespace clgap
