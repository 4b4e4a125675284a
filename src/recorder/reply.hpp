#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <cstring>

namespace clgap::recorder {

/// Answers a clGet*Info call as a driver would.
inline cl_int reply(const void* answer, std::size_t length, std::size_t room, void* value,
                    std::size_t* size) {
  if (value != nullptr && room < length) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, answer, length);
  if (size != nullptr) *size = length;
  return CL_SUCCESS;
}

}  // namespace clgap::recorder
