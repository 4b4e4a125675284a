#pragma once

#include <string>

#include "analysis/result.hpp"

namespace clgap {

/// The report that schemas/report.schema.json describes.
std::string print_json(Result result);

}  // namespace clgap
