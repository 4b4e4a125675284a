#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/config_file.hpp"

namespace clgap {

/// A value of an OpenCL C scalar or vector type.
struct Scalar {
  std::string type;  // such as "float" or "uint4"
  std::vector<std::byte> bytes;
};

/// Reads `{ "float": 0.5 }` or `{ "int2": [1, 2] }`.
Scalar read_scalar(const ConfigValue& value);

/// The size of a scalar or vector type of this name, or 0 if there is none.
std::size_t scalar_size(std::string_view type);

}  // namespace clgap
