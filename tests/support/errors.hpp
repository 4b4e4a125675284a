#pragma once

#include <string>

#include "base/error.hpp"

namespace clgap::test {

/// The message of the InputError that `action` throws.
std::string input_error(auto action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace clgap::test
