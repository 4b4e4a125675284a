#pragma once

#include <optional>
#include <string>

#include "base/time.hpp"

namespace clgap::cli {

/// Progress and an ETA on standard error: one line that is rewritten on a terminal, and a log line
/// now and then elsewhere.
class ProgressLine {
 public:
  /// `always_log` also logs the progress of a run that is too short to need it.
  explicit ProgressLine(bool always_log);
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ProgressLine(ProgressLine&&) = delete;
  ProgressLine& operator=(ProgressLine&&) = delete;
  ~ProgressLine();

  void show(double share);
  /// For work whose end cannot be foreseen.
  void show(const std::string& doing);

 private:
  bool terminal_;
  Nanos pause_;  // before the next line
  std::optional<HostTime> begin_;
  double first_share_ = 0;
  HostTime shown_;
};

}  // namespace clgap::cli
