#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "recorder/support.hpp"

namespace clgap::recorder {

/// The buffers that are mapped now. Their memory is what OpenCL offers as pinned memory.
class MappedRanges {
 public:
  /// Past the room here, a range is not known.
  void add(const void* start, std::uint64_t bytes) {
    const auto begin = reinterpret_cast<std::uintptr_t>(start);
    const Mutex::Lock lock(mutex_);
    for (std::uint32_t i = 0; i < ranges_.size(); ++i) {
      if (ranges_[i].end.load(relaxed) != 0) continue;
      ranges_[i].begin.store(begin, relaxed);
      ranges_[i].end.store(begin + bytes, release);
      used_.store(std::max(used_.load(relaxed), i + 1), relaxed);
      return;
    }
  }

  void remove(const void* start) {
    const Mutex::Lock lock(mutex_);
    for (std::uint32_t i = 0; i < used_.load(relaxed); ++i) {
      if (ranges_[i].begin.load(relaxed) != reinterpret_cast<std::uintptr_t>(start)) continue;
      if (ranges_[i].end.exchange(0, relaxed) != 0) return;
    }
  }

  [[nodiscard]] bool holds(const void* pointer) const {
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    return std::any_of(ranges_.begin(), ranges_.begin() + used_.load(relaxed),
                       [&](const Range& it) {
                         return address < it.end.load(acquire) && address >= it.begin.load(relaxed);
                       });
  }

 private:
  struct Range {
    std::atomic<std::uintptr_t> begin;
    std::atomic<std::uintptr_t> end;  // 0 in a free slot
  };

  std::atomic<std::uint32_t> used_ = 0;
  std::array<Range, 64> ranges_;
  Mutex mutex_;
};

}  // namespace clgap::recorder
