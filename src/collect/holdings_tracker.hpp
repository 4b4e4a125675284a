#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "trace/events.hpp"

namespace clgap {

/// Counts the memory and the events that a program holds, from its own retains and releases.
class HoldingsTracker {
 public:
  void allocate(std::uint64_t object, std::uint64_t bytes);
  void retain(std::uint64_t object);
  void release(std::uint64_t object);
  void gain_events(std::uint64_t count);
  void drop_events(std::uint64_t count);

  /// The holdings, if they have changed since the last call.
  std::optional<Holdings> news(HostTime now);

  /// A copy that is cheap to keep. Of very many allocations, it does not notice the release of all.
  [[nodiscard]] HoldingsTracker brief() const;
  void append_to(std::string& bytes) const;
  static HoldingsTracker take_from(std::string_view& bytes);

 private:
  struct Allocation {
    std::uint64_t bytes = 0;
    std::uint64_t references = 1;
  };

  std::unordered_map<std::uint64_t, Allocation> allocations_;
  Holdings holdings_;
  Holdings reported_;
};

}  // namespace clgap
