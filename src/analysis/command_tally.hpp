#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/ledger_keeper.hpp"
#include "analysis/name_table.hpp"
#include "analysis/run.hpp"
#include "analysis/site_lookup.hpp"
#include "analysis/tracked_command.hpp"
#include "base/histogram.hpp"

namespace clgap {

/// The table of commands: one row for each name and type.
class CommandTally {
 public:
  /// Names past this many share one row for each type.
  static constexpr std::size_t most_rows = 4096;

  Owner row_for(const Command& command, const NameTable& names);
  void add_queue(const QueueDefined& queue) {
    queues_.push_back({.device = index_of(queue.device), .out_of_order = queue.out_of_order});
  }
  /// `estimated` says that it is untimed, and that timed ones stand for it.
  void add(const TrackedCommand& command, bool estimated, SampleBook& samples);

  [[nodiscard]] const std::string& name(Owner owner) const { return rows_[index_of(owner)].name; }
  [[nodiscard]] std::vector<UntimedRow> untimed_rows() const;
  /// Fills in the queues, the commands in order of first appearance, and the sums over them.
  /// Returns each device's time in untimed commands.
  std::vector<double> report(const LedgerKeeper& keeper, const SampleEstimate& estimate,
                             const SiteLookup& sites, Run& run) const;

 private:
  struct Row {
    std::string name;
    CommandType type = CommandType::other;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    std::uint64_t unfinished = 0;  // these may have taken any time, or none
    std::uint64_t estimated = 0;
    std::map<QueueId, std::uint64_t> estimated_by_queue;
    Histogram queued_to_submit;
    Histogram submit_to_start;
    Histogram queued_to_start;
    Histogram start_to_end;
  };

  std::vector<Row> rows_;
  std::vector<QueueStats> queues_;
  std::unordered_map<std::uint64_t, Owner> owners_;
  Nanos shared_spans_{};
};

}  // namespace clgap
