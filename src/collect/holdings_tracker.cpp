#include "collect/holdings_tracker.hpp"

#include <algorithm>

#include "trace/columns.hpp"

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

HoldingsTracker HoldingsTracker::brief() const {
  constexpr std::size_t most_kept = 4096;
  HoldingsTracker copy;
  copy.holdings_ = holdings_;
  copy.allocations_.insert(allocations_.begin(),
                           std::next(allocations_.begin(), static_cast<std::ptrdiff_t>(std::min(
                                                               allocations_.size(), most_kept))));
  return copy;
}

void HoldingsTracker::append_to(std::string& bytes) const {
  for (const std::uint64_t number : {holdings_.buffer_bytes, holdings_.peak_buffer_bytes,
                                     holdings_.events, holdings_.peak_events, allocations_.size()})
    put_number(bytes, number);
  for (const auto& [object, it] : allocations_) {
    for (const std::uint64_t number : {object, it.bytes, it.references}) put_number(bytes, number);
  }
}

HoldingsTracker HoldingsTracker::take_from(std::string_view& bytes) {
  HoldingsTracker it;
  it.holdings_ = {
      {}, take_number(bytes), take_number(bytes), take_number(bytes), take_number(bytes)};
  for (std::uint64_t count = take_number(bytes); count > 0; --count) {
    const std::uint64_t object = take_number(bytes);
    it.allocations_[object] = {take_number(bytes), take_number(bytes)};
  }
  return it;
}

std::optional<Holdings> HoldingsTracker::news(HostTime now) {
  if (holdings_ == reported_) return std::nullopt;
  holdings_.at = now;
  return reported_ = holdings_;
}

}  // namespace clgap
