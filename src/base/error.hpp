#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace clgap {

enum class ExitStatus : std::uint8_t { done = 0, check_failed = 1, bad_input = 2, driver = 3 };

/// A failure whose message is for the user: what failed, on which file or value, and what to do.
class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  [[nodiscard]] ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

struct InputError : Error {
  explicit InputError(const std::string& message) : Error(ExitStatus::bad_input, message) {}
};

struct DriverError : Error {
  explicit DriverError(const std::string& message) : Error(ExitStatus::driver, message) {}
};

}  // namespace clgap
