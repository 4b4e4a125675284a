#pragma once

#include <cstdint>
#include <string>

namespace clgap {

/// "CL_OUT_OF_RESOURCES (-5)". Needs no OpenCL, so that traces can be explained anywhere.
std::string describe_status(std::int32_t status);

}  // namespace clgap
