#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "collect/mapped_pool.hpp"
#include "collect/record_translator.hpp"

namespace clgap {

/// Empties one pool into an event stream, merging its threads' records by their stamps.
class PoolDrain {
 public:
  /// Begins the stream.
  PoolDrain(MappedPool pool, EventSink& sink);

  /// Passes on what the job has committed, and frees the chunks that it is done with. Returns how
  /// many chunks held anything new.
  std::size_t drain();

  /// Passes on the rest, and ends the stream.
  void finish(bool complete, std::optional<std::int32_t> signal);

  [[nodiscard]] const MappedPool& pool() const { return pool_; }

 private:
  /// A chunk with unread records.
  struct Cursor {
    std::uint32_t chunk = 0;
    std::uint32_t thread = 0;
    std::uint32_t sequence = 0;
    std::uint32_t end = 0;
    bool full = false;
    wire::Head head{};                 // of the next record
    std::size_t looked_at = SIZE_MAX;  // where `earliest` was found
    std::uint64_t earliest = 0;        // the first entry of a call from there on
  };

  [[nodiscard]] std::uint32_t used_chunks() const;
  void find_cursors();
  bool load_head(Cursor& cursor);
  void merge(std::uint64_t until);
  std::uint64_t earliest_unread(std::uint64_t bound);
  void send_loss();

  MappedPool pool_;
  EventSink* sink_;
  StampScale scale_;
  RecordTranslator translator_;
  std::vector<std::uint32_t> read_;  // bytes, by chunk
  std::vector<Cursor> cursors_;
  std::uint64_t latest_;
  std::uint64_t progress_ = 0;
  std::uint64_t reported_lost_ = 0;
  std::uint64_t malformed_ = 0;
};

}  // namespace clgap
