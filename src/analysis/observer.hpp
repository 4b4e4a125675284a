#pragma once

#include <cstdint>
#include <optional>

#include "analysis/time_use.hpp"
#include "analysis/tracked_command.hpp"
#include "trace/events.hpp"

namespace clgap {

/// Sees what an analyser makes of a run. As a sink it gets every event first. The rest covers only
/// the part of the run that is reported.
class RunObserver : public EventSink {
 public:
  /// `mark` is the one that its command has, if it enqueued any.
  virtual void on_call(const Call& call, std::uint64_t mark) = 0;
  /// Once it has its placement.
  virtual void on_command(const TrackedCommand& command) = 0;
  virtual void on_booking(const Booking& booking, HostTime begin, HostTime end) = 0;
  /// With the phase that time belongs to from here on.
  virtual void on_mark(const Marked& mark, std::optional<NameId> phase) = 0;
  /// After the last of those.
  virtual void on_end() = 0;
};

}  // namespace clgap
