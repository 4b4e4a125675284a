#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>

#include "trace/event_codec.hpp"
#include "trace/events.hpp"

namespace clgap {

/// Stands before a sink that may be slower than the job. While told to hold, it keeps events in
/// their compact encoding, which is several times quicker than analysing them.
class Backlog final : public EventSink {
 public:
  /// About eighteen million commands.
  static constexpr std::size_t usual_bytes = 512U << 20U;

  /// Past `most_bytes`, the sink must keep up.
  Backlog(EventSink& sink, std::size_t most_bytes) : sink_(&sink), most_bytes_(most_bytes) {}

  void consume(const Event& event) override;
  [[nodiscard]] bool empty() const { return encoder_.events() == 0 && blocks_.empty(); }
  void hold(bool holding) { holding_ = holding; }

  /// Passes on a few milliseconds' worth. False if nothing was left.
  bool release_some();

 private:
  void seal();

  EventSink* sink_;
  std::size_t most_bytes_;
  bool holding_ = false;
  EventEncoder encoder_;
  std::deque<std::string> blocks_;
  std::size_t bytes_ = 0;
};

}  // namespace clgap
