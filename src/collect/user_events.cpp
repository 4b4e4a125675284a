#include "collect/user_events.hpp"

namespace clgap {
namespace {

/// Past these, the oldest are forgotten.
constexpr std::size_t most_kept = 1U << 16U;
constexpr std::size_t most_in_group = 16;

}  // namespace

void UserEvents::create(wire::Serial event) {
  unset_.insert(event);
  if (unset_.size() > most_kept) unset_.erase(unset_.begin());
}

void UserEvents::set(wire::Serial event) {
  unset_.erase(event);
  if (unset_.empty()) groups_.clear();
}

std::set<wire::Serial> UserEvents::unset_in(Gate gate) const {
  if (unset_.contains(gate)) return {gate};
  std::set<wire::Serial> events;
  const auto group = groups_.find(gate);
  if (group == groups_.end()) return events;
  for (const wire::Serial event : group->second) {
    if (unset_.contains(event)) events.insert(event);
  }
  return events;
}

UserEvents::Gate UserEvents::join_shut(Gate one, Gate other) {
  std::set<wire::Serial> events = unset_in(one);
  const std::size_t in_one = events.size();
  events.merge(unset_in(other));
  if (events.empty()) return 0;
  if (events.size() == in_one) return one;
  if (in_one == 0) return other;
  if (groups_.size() == most_kept) groups_.erase(groups_.begin());
  while (events.size() > most_in_group) events.erase(events.begin());
  groups_[next_group_] = {events.begin(), events.end()};
  return next_group_++;
}

}  // namespace clgap
