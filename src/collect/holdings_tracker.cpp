#include "collect/holdings_tracker.hpp"

#include <algorithm>

namespace clgap {
namespace {

/// More live allocations than this still add to the total, but their release goes unnoticed.
constexpr std::size_t most_allocations = 1U << 20U;

}  // namespace

void HoldingsTracker::allocate(std::uint64_t object, std::uint64_t bytes) {
  // The handle is in use again, so the release of its last holder was among lost records.
  if (const auto stale = allocations_.find(object); stale != allocations_.end()) {
    stale->second.references = 1;
    release(object);
  }
  if (allocations_.size() < most_allocations) allocations_[object] = {bytes};
  holdings_.buffer_bytes += bytes;
  holdings_.peak_buffer_bytes = std::max(holdings_.peak_buffer_bytes, holdings_.buffer_bytes);
}

void HoldingsTracker::retain(std::uint64_t object) {
  if (const auto known = allocations_.find(object); known != allocations_.end()) {
    ++known->second.references;
  }
}

void HoldingsTracker::release(std::uint64_t object) {
  const auto known = allocations_.find(object);
  if (known == allocations_.end() || --known->second.references > 0) return;
  holdings_.buffer_bytes -= known->second.bytes;
  allocations_.erase(known);
}

void HoldingsTracker::gain_events(std::uint64_t count) {
  holdings_.events += count;
  holdings_.peak_events = std::max(holdings_.peak_events, holdings_.events);
}

void HoldingsTracker::drop_events(std::uint64_t count) {
  holdings_.events -= std::min(holdings_.events, count);
}

std::optional<Holdings> HoldingsTracker::news(HostTime now) {
  if (holdings_ == reported_) return std::nullopt;
  holdings_.at = now;
  return reported_ = holdings_;
}

}  // namespace clgap
