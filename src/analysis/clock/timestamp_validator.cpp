#include "analysis/clock/timestamp_validator.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/clock/timestamp_aligner.hpp"
#include "base/tables.hpp"

namespace clgap {
namespace {

using namespace std::chrono_literals;

/// No clock reads less than this by the time a command has ended.
constexpr Ticks least_real_stamp{1000};
/// With ticks longer than this, the stamps say nothing about launch latency.
constexpr Nanos coarse_tick = 10us;
/// A span that is placed no better than this could turn the host's own work into dispatch.
constexpr Nanos useful_error = 50us;

Nanos on_host(const Fix& fix, Nanos device_time) {
  return Nanos(round_ns(as_double(device_time) * fix.rate));
}

void distrust(TrackedCommand& command, TimingFault fault) { command.placement = {.fault = fault}; }

/// A long wait in the queue hides an offset between two clocks. So where a few commands of a type
/// show one, the others of that type are not believed either.
void spread_two_clocks(std::span<const TimestampValidator::Case> cases) {
  EnumArray<CommandType, std::size_t> witnesses;
  for (const TimestampValidator::Case& item : cases) {
    if (item.command->placement.fault == TimingFault::two_clocks)
      ++witnesses[item.command->command.type];
  }
  constexpr std::size_t enough = 3;
  // An END before QUEUED means an idle device only if the two are on one clock.
  const bool any_type = std::ranges::any_of(all_of<CommandType>(), [&](CommandType type) {
    return does_work(type) && witnesses[type] >= enough;
  });
  for (const TimestampValidator::Case& item : cases) {
    TimingFault& fault = item.command->placement.fault;
    if (fault == TimingFault::none &&
        (witnesses[item.command->command.type] >= enough || (item.ended_at_once && any_type)))
      fault = TimingFault::two_clocks;
  }
}

}  // namespace

void TimestampValidator::learn_resolution(const Stamps& stamps) {
  if (!first_stamp_) first_stamp_ = stamps.start;
  for (const Ticks stamp : {stamps.start, stamps.end}) {
    const auto distance = static_cast<std::uint64_t>((stamp - *first_stamp_).count());
    if (distance == 0 || stamp < *first_stamp_) continue;
    ++distinct_stamps_;
    if (common_step_ == 0 || (common_step_ > 1 && distance % common_step_ != 0)) {
      common_step_ = std::gcd(common_step_, distance);
    }
  }
}

Nanos TimestampValidator::tick() const {
  constexpr std::uint64_t stamps_to_tell = 6;
  if (distinct_stamps_ < stamps_to_tell) return stated_resolution_;
  return Nanos(static_cast<std::int64_t>(std::min<std::uint64_t>(common_step_, 1'000'000'000)));
}

bool TimestampValidator::coarse() const { return tick() > coarse_tick; }

bool TimestampValidator::fits_between(const TrackedCommand& command, Nanos device_time) const {
  return as_double(device_time) * (1 - most_drift) <=
         as_double(command.done - command.entry + tolerance_);
}

TimingFault TimestampValidator::first_look(const Case& item) const {
  const Stamps& stamps = item.stamps;
  if (stamps.start == Ticks{} || stamps.end == Ticks{}) return TimingFault::zero_stamps;
  if (stamps.end < least_real_stamp) return TimingFault::constant_stamps;
  if (stamps.end < stamps.start) return TimingFault::reversed_stamps;
  if (stamps.end - stamps.start < Nanos::zero() ||
      !fits_between(*item.command, stamps.end - stamps.start)) {
    return TimingFault::impossible_duration;
  }
  const bool works = does_work(item.command->command.type);
  if (item.command->command.type == CommandType::kernel && stamps.queued == stamps.end) {
    return coarse() ? TimingFault::coarse_clock : TimingFault::constant_stamps;
  }
  if (!works && stamps.queued == Ticks{}) return TimingFault::zero_stamps;
  const auto in_order = [](Ticks earlier, Ticks later) {
    return later - earlier >= -translation_slack;
  };
  const bool one_clock = stamps.queued != Ticks{} && in_order(stamps.queued, stamps.submit) &&
                         in_order(stamps.submit, stamps.start) &&
                         in_order(stamps.queued, stamps.start) &&
                         fits_between(*item.command, stamps.end - stamps.queued);
  return one_clock ? TimingFault::none : TimingFault::two_clocks;
}

[[gnu::flatten]] void TimestampValidator::validate(std::span<const Case> cases) {
  for (const Case& item : cases) {
    if (does_work(item.command->command.type) && item.stamps.start >= least_real_stamp &&
        item.stamps.end >= item.stamps.start) {
      learn_resolution(item.stamps);
    }
  }
  tolerance_ = translation_slack + std::min<Nanos>(std::max(tick(), stated_resolution_), 1s);
  anchors_.clear();
  bool sound = true;
  for (const Case& item : cases) {
    const TrackedCommand& command = *item.command;
    const TimingFault fault = first_look(item);
    item.command->placement.fault = fault;
    sound = sound && fault == TimingFault::none;
    if (item.first_release && fault == TimingFault::none && does_work(command.command.type) &&
        item.stamps.start - item.stamps.queued + tolerance_ < *item.first_release - command.exit)
      queues_at_release_ = true;
    if (does_work(command.command.type) && item.stamps.queued >= least_real_stamp &&
        !(item.first_release && queues_at_release_)) {
      anchors_.push_back({item.stamps.queued, command.entry, command.exit});
    }
  }
  if (scale_is_wrong(queued_scale_wrong_)) {
    for (const Case& item : cases) distrust(*item.command, TimingFault::wrong_scale);
    return;
  }
  if (!sound) spread_two_clocks(cases);
  if (!place_whole(cases) || !sound) {
    doubt_constants(cases);
    place_durations(cases);
  }
  compare_neighbours(cases);
}

[[gnu::noinline]] bool TimestampValidator::scale_is_wrong(bool& verdict) {
  if (const std::optional<double> scale = clock_scale(anchors_, tolerance_)) {
    verdict = *scale != 1;
    if (verdict) wrong_scale_ = *scale;
  }
  return verdict;
}

Anchor TimestampValidator::anchor_of(const Case& item) const {
  const TrackedCommand& command = *item.command;
  const Stamps& stamps = item.stamps;
  const Nanos reach = stamps.end - stamps.queued;
  if (!item.first_release || !queues_at_release_)
    return {stamps.queued, command.entry, std::min(command.exit, command.done), reach,
            command.done};
  const HostTime earliest =
      std::max(command.entry, *item.first_release - (stamps.start - stamps.queued));
  return {stamps.queued, earliest, command.done, reach, command.done};
}

bool TimestampValidator::place_whole(std::span<const Case> cases) {
  chosen_.clear();
  anchors_.clear();
  for (const Case& item : cases) {
    const TrackedCommand& command = *item.command;
    if (command.placement.fault != TimingFault::none) continue;
    chosen_.push_back(&item);
    anchors_.push_back(anchor_of(item));
  }
  queued_clock_.follow(anchors_, tolerance_, fixes_);
  bool all = true;
  for (std::size_t i = 0; i < chosen_.size(); ++i) {
    TrackedCommand& command = *chosen_[i]->command;
    const Stamps& stamps = chosen_[i]->stamps;
    const std::optional<Fix>& fix = fixes_[i];
    if (!fix) {
      distrust(command, TimingFault::stray_clock);
      all = false;
      continue;
    }
    const auto host_time = [&](Ticks stamp) {
      return std::clamp(fix->time + on_host(*fix, stamp - stamps.queued), command.entry,
                        command.done);
    };
    Placement& place = command.placement;
    place.has_span = place.has_duration = place.has_queueing = place.is_located = true;
    place.queued = std::clamp(fix->time, command.entry, command.done);
    place.start = host_time(stamps.start);
    place.end = host_time(stamps.end);
    place.error = fix->error;
  }
  return all;
}

[[gnu::noinline]] void TimestampValidator::doubt_constants(std::span<const Case> cases) const {
  // One span cannot belong to a command that had ended and to one that was enqueued after that.
  struct Users {
    HostTime first_done = HostTime::max();
    HostTime last_entry = HostTime::min();
  };
  std::map<std::pair<Ticks, Ticks>, Users> spans;
  const auto suspect = [](const Case& item) {
    // On AMD's driver, markers share the END of the command before them.
    if (!does_work(item.command->command.type) && item.stamps.start == item.stamps.end)
      return false;
    const TimingFault fault = item.command->placement.fault;
    return fault == TimingFault::two_clocks || fault == TimingFault::stray_clock ||
           fault == TimingFault::impossible_duration;
  };
  for (const Case& item : cases) {
    if (!suspect(item)) continue;
    Users& users = spans[{item.stamps.start, item.stamps.end}];
    users.first_done = std::min(users.first_done, item.command->done);
    users.last_entry = std::max(users.last_entry, item.command->entry);
  }
  for (const Case& item : cases) {
    if (!suspect(item)) continue;
    const Users& users = spans[{item.stamps.start, item.stamps.end}];
    if (users.last_entry >= users.first_done + (coarse() ? tick() : Nanos::zero())) {
      distrust(*item.command, TimingFault::constant_stamps);
    }
  }
}

[[gnu::noinline]] void TimestampValidator::place_durations(std::span<const Case> cases) {
  chosen_.clear();
  anchors_.clear();
  for (const Case& item : cases) {
    const TrackedCommand& command = *item.command;
    if (command.placement.fault != TimingFault::two_clocks || !does_work(command.command.type))
      continue;
    const Nanos duration = item.stamps.end - item.stamps.start;
    chosen_.push_back(&item);
    anchors_.push_back({item.stamps.start, command.entry, command.done, duration, command.done});
  }
  if (chosen_.empty()) return;
  if (scale_is_wrong(start_scale_wrong_)) {
    for (const Case* item : chosen_) distrust(*item->command, TimingFault::wrong_scale);
    return;
  }
  start_clock_.follow(anchors_, tolerance_, fixes_);
  for (std::size_t i = 0; i < chosen_.size(); ++i) {
    TrackedCommand& command = *chosen_[i]->command;
    const std::optional<Fix>& fix = fixes_[i];
    if (!fix) {
      distrust(command, TimingFault::stray_clock);
      continue;
    }
    const HostTime start = std::clamp(fix->time, command.entry, command.done);
    const HostTime queued =
        command.entry + (command.command.blocking ? 0ns : (command.exit - command.entry) / 2);
    command.placement = {.fault = TimingFault::two_clocks,
                         .has_span = true,
                         .has_duration = true,
                         .is_located = fix->error <= useful_error,
                         .queued = std::min(queued, start),
                         .start = start,
                         .end = std::min(start + on_host(*fix, anchors_[i].reach), command.done),
                         .error = fix->error};
  }
}

void TimestampValidator::compare_neighbours(std::span<const Case> cases) {
  for (const Case& item : cases) {
    TrackedCommand& command = *item.command;
    Placement& placement = command.placement;
    if (!placement.has_span) continue;
    const Stamps& stamps = item.stamps;
    Predecessor& ahead = row_at(predecessors_, index_of(command.command.queue));
    if (!does_work(command.command.type)) {
      // Only while the two were in flight together: across a wait, the clock may have stepped.
      if (item.in_order && ahead.exit <= command.entry && command.entry < ahead.done &&
          ahead.stamps.end - stamps.end > tolerance_) {
        distrust(command, TimingFault::early_marker);
      }
      continue;
    }
    if (coarse()) {
      placement.fault = TimingFault::coarse_clock;
      placement.has_queueing = placement.is_located = false;
      placement.error = tick();
      if (stamps.end - stamps.start <= tick()) distrust(command, TimingFault::coarse_clock);
      continue;
    }
    TrackedCommand* previous = ahead.group == groups_ ? ahead.command : nullptr;
    if (item.in_order && stamps.start == ahead.stamps.start && stamps.end == ahead.stamps.end &&
        stamps.end > stamps.start) {
      placement.repeats_span = true;
      for (TrackedCommand* sharer : {previous, &command}) {
        if (sharer == nullptr) continue;
        sharer->placement.fault = TimingFault::shared_stamps;
        sharer->placement.has_duration = false;
      }
    }
    ahead = {stamps, command.exit, command.done, &command, groups_};
  }
  ++groups_;
}

ClockQuality TimestampValidator::quality() const {
  ClockQuality quality = queued_clock_.quality();
  if (!quality.offset_error_ns) quality = start_clock_.quality();
  if ((quality.offset_error_ns || coarse()) && tick() > Nanos::zero()) {
    quality.resolution_ns = tick().count();
  }
  return quality;
}

}  // namespace clgap
