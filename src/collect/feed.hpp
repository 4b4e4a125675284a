#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "analysis/analyser.hpp"
#include "collect/backlog.hpp"
#include "collect/pool_drain.hpp"

namespace clgap {

/// One pool on its way into an analyser.
class Feed final : private EventSink {
 public:
  /// `copy` also gets the stream, at once, unless it is null.
  Feed(MappedPool pool, EventSink* copy, QueueRoom backlog, const AnalyserOptions& analysis = {},
       DrainOptions draining = {});

  /// Does what there is to do. Returns how long the next call may wait, if that is not long.
  std::optional<Nanos> pump();
  /// Ends the stream. `alive` is when the process was last known to live. What is still to be
  /// analysed once `has_time` fails counts as lost.
  Run finish(bool complete, std::optional<int> signal, HostTime alive,
             const std::function<bool()>& has_time);

  /// Where the pool has been read to. Its counts begin with this feed.
  [[nodiscard]] Bookmark bookmark() const;
  /// Analyses a part of what was put off for the pool's sake. False if there was nothing.
  bool analyse_some() { return backlog_.release_some(); }
  [[nodiscard]] std::uint64_t unanalysed_events() const { return backlog_.events(); }
  PoolDrain& drain() { return drain_; }
  Analyser& analyser() { return analyser_; }
  /// For what the pool itself cannot say.
  void insert(const Event& event) { consume(event); }

 private:
  void consume(const Event& event) override;

  EventSink* copy_;
  std::uint64_t calls_ = 0;
  Analyser analyser_;
  Backlog backlog_;
  PoolDrain drain_;  // last: it sends an event at once
};

}  // namespace clgap
