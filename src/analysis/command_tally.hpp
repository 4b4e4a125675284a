#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/ledger_keeper.hpp"
#include "analysis/name_table.hpp"
#include "analysis/run.hpp"
#include "analysis/tracked_command.hpp"
#include "base/histogram.hpp"

namespace clgap {

/// The table of commands: one row for each name and type.
class CommandTally {
 public:
  /// Names past this many share one row for each type.
  static constexpr std::size_t most_rows = 4096;

  Owner row_for(const Command& command, const NameTable& names);
  void add(const TrackedCommand& command);

  [[nodiscard]] const std::string& name(Owner owner) const { return rows_[index_of(owner)].name; }
  /// Fills in the commands, in order of first appearance, and the sums over them.
  void report(const LedgerKeeper& keeper, Run& run) const;

 private:
  struct Row {
    std::string name;
    CommandType type = CommandType::other;
    std::uint64_t count = 0;
    std::uint64_t bytes = 0;
    Histogram queued_to_submit;
    Histogram submit_to_start;
    Histogram queued_to_start;
    Histogram start_to_end;
  };

  std::vector<Row> rows_;
  std::unordered_map<std::uint64_t, Owner> owners_;
  Nanos shared_spans_{};
};

}  // namespace clgap
