#pragma once

#include <sys/types.h>

#include <csignal>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/time.hpp"

namespace clgap {

/// The program could not be started. `status` is what a shell would exit with.
struct StartError : std::runtime_error {
  StartError(int shell_status, const std::string& message)
      : std::runtime_error(message), status(shell_status) {}
  int status;
};

/// A program that runs as if it had been started in this process's place: with the same streams,
/// terminal, process group and signal settings. It is not ended with this object or this process.
class Job {
 public:
  Job(const std::vector<std::string>& command, const std::vector<std::string>& environment);

  /// Waits for up to `time`, passing on signals. True once the program has ended.
  bool wait(Nanos time);

  /// Once it has ended: whether SIGINT or SIGTERM has come since the last call.
  static bool takes_stop_request();

  [[nodiscard]] pid_t pid() const { return pid_; }
  /// These two are for a program that has ended.
  [[nodiscard]] std::optional<int> signal() const;
  /// Returns the program's exit status, or kills this process with the program's signal.
  [[nodiscard]] int end_likewise() const;

 private:
  [[nodiscard]] bool reached_the_program(const siginfo_t& info) const;

  sigset_t watched_{};
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace clgap
