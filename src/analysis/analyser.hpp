#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "analysis/run.hpp"
#include "trace/events.hpp"

namespace clgap {

class RunObserver;

struct AnalyserOptions {
  /// The part of the run to report, counted from its start.
  std::optional<Nanos> from;
  std::optional<Nanos> to;
  /// The horizon. With more than this waiting to be closed, the oldest commands are given up as
  /// unknown, so that memory stays bounded whatever the stream holds.
  std::size_t most_commands = 1U << 17U;
  std::size_t most_spans = 1U << 19U;
  /// The calls, commands and slices that are kept for drawing. An iteration that is found only
  /// after more have passed is not drawn.
  std::size_t most_remembered = 1U << 18U;
  RunObserver* observer = nullptr;
};

/// Turns the event stream of one process into a Run, in one pass.
class Analyser final : public EventSink {
 public:
  explicit Analyser(const AnalyserOptions& options = {});
  Analyser(const Analyser&) = delete;
  Analyser& operator=(const Analyser&) = delete;
  Analyser(Analyser&&) = delete;
  Analyser& operator=(Analyser&&) = delete;
  ~Analyser() override;

  void consume(const Event& event) override;

  /// The run as far as its time is closed, which is about a second behind the stream.
  [[nodiscard]] Run so_far() const;

  /// Call once, after the last event. A stream without RunEnded gives an incomplete run.
  Run finish();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace clgap
