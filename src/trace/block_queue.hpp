#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <string>
#include <utility>

#include "base/descriptor.hpp"

namespace clgap {

/// Where a BlockQueue may keep its blocks.
struct QueueRoom {
  std::size_t memory_bytes = 8U << 20U;
  /// For a nameless file with the rest, compressed. Empty for none.
  std::filesystem::path folder;
  /// About 700 million commands.
  std::uint64_t file_bytes = std::uint64_t{4} << 30U;
  /// The job may write to the same disk, so this much of it is left alone.
  std::uint64_t spared_bytes = 1U << 30U;
};

/// Blocks, first in and first out, in a fixed amount of memory.
class BlockQueue {
 public:
  explicit BlockQueue(QueueRoom room) : room_(std::move(room)) {}

  /// False if there is no room until some have been taken. An empty queue takes any block.
  [[nodiscard]] bool push(const std::string& block);
  /// There must be one. Throws an InputError if the file cannot be read back.
  std::string pop();
  [[nodiscard]] bool empty() const { return in_memory_.empty() && in_file_.empty(); }

 private:
  bool write(const std::string& block);

  QueueRoom room_;
  std::deque<std::string> in_memory_;  // older than all in the file
  std::size_t memory_bytes_ = 0;
  Descriptor file_;
  std::deque<std::pair<std::uint32_t, std::uint32_t>> in_file_;  // sizes there, and in full
  std::uint64_t read_at_ = 0;
  std::uint64_t write_at_ = 0;
};

}  // namespace clgap
