#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "collect/holdings_tracker.hpp"

namespace clgap {

/// A place in a pool from which another collector can read on.
struct Bookmark {
  struct Chunk {
    std::uint32_t index = 0;
    // These two tell one filling of the chunk from the next.
    std::uint32_t thread = 0;
    std::uint32_t sequence = 0;
    std::uint32_t read = 0;  // bytes
    bool finished = false;
  };

  std::vector<Chunk> chunks;
  HoldingsTracker holdings;
  std::uint64_t latest_stamp = 0;
  double stamp_ns = 0;  // 0 in a bookmark at the very start
  /// The calls and commands before it.
  std::uint64_t calls = 0;
  std::uint64_t commands = 0;

  void append_to(std::string& bytes) const;
  /// Throws MalformedBlock.
  static Bookmark take_from(std::string_view& bytes);
};

}  // namespace clgap
