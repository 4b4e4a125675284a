#pragma once

#include <cstdint>
#include <utility>

#include "trace/block_queue.hpp"
#include "trace/event_codec.hpp"
#include "trace/events.hpp"

namespace clgap {

/// Stands before a sink that may be slower than the job. While told to hold, it keeps events in
/// their compact encoding, which is several times quicker than analysing them.
class Backlog final : public EventSink {
 public:
  /// Once `room` is used up, the sink must keep up.
  Backlog(EventSink& sink, QueueRoom room) : sink_(&sink), blocks_(std::move(room)) {}

  void consume(const Event& event) override;
  void hold(bool holding) { holding_ = holding; }

  /// Passes on a few milliseconds' worth. False if nothing was left.
  bool release_some();
  /// How many it holds.
  [[nodiscard]] std::uint64_t events() const { return events_; }

 private:
  void seal();
  void release_block();

  EventSink* sink_;
  bool holding_ = false;
  EventEncoder encoder_;
  BlockQueue blocks_;
  std::uint64_t events_ = 0;
};

}  // namespace clgap
