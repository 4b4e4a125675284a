#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/ledger.hpp"
#include "analysis/sample_book.hpp"
#include "analysis/time_use.hpp"
#include "analysis/timeline.hpp"
#include "trace/events.hpp"

namespace clgap {

/// A stretch in which no device worked, between two rows of the command table.
struct IdleStretch {
  std::int64_t start_ns = 0;
  std::int64_t duration_ns = 0;
  Ledger ledger;
  Owner after = Owner::none;
  Owner before = Owner::none;
  /// The phase with the most of its host time, and that time.
  std::optional<NameId> phase;
  std::int64_t phase_ns = 0;
};

/// Books each slice of a timeline under its class, charges overhead to the command that it delays,
/// and keeps the longest gaps.
class LedgerKeeper {
 public:
  Booking book(const Slice& slice, const std::optional<NameId>& phase);

  /// Without the time in which untimed commands were outstanding, which `samples` holds.
  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  [[nodiscard]] const SampleBook& samples() const { return samples_; }
  SampleBook& samples() { return samples_; }
  /// Counts `time` as having passed before the first slice.
  void start_after(Nanos time) { elapsed_ns_ = time.count(); }
  [[nodiscard]] std::int64_t overhead_ns(Owner owner) const;
  /// Longest first, the open one included.
  [[nodiscard]] std::vector<IdleStretch> longest_gaps() const;

 private:
  void add_to_phase(NameId phase, std::int64_t length_ns);
  void end_gap(Owner before);

  Ledger ledger_;
  SampleBook samples_;
  std::int64_t elapsed_ns_ = 0;
  std::vector<std::int64_t> overhead_ns_;  // by owner
  IdleStretch gap_;
  std::vector<std::pair<NameId, std::int64_t>> phases_;  // of its host time
  std::vector<IdleStretch> longest_;
};

}  // namespace clgap
