#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "analysis/clock/clock_follower.hpp"
#include "analysis/timeline/tracked_command.hpp"

namespace clgap {

/// Decides how far each command's stamps can be believed, and puts those of one device on the
/// host's clock. docs/trust.md explains the checks.
class TimestampValidator {
 public:
  explicit TimestampValidator(const DeviceInfo& device)
      : stated_resolution_(std::max<std::int64_t>(device.timer_resolution_ns, 0)) {}

  /// A command with its stamps, and whether its queue keeps order.
  struct Case {
    TrackedCommand* command;
    Stamps stamps;
    bool in_order;
    bool ended_at_once = false;  // as TimestampAligner has made its stamps say
    /// The first time after its call at which a user event was set, if one held it.
    std::optional<HostTime> first_release;
  };

  /// Sets each command's placement, which must be empty. They come in the order in which they were
  /// enqueued.
  void validate(std::span<const Case> cases);

  [[nodiscard]] ClockQuality quality() const;
  [[nodiscard]] std::uint64_t clock_steps() const { return queued_clock_.steps(); }
  /// The last scale found that was not 1.
  [[nodiscard]] double wrong_scale() const { return wrong_scale_; }

 private:
  struct Predecessor {
    Stamps stamps;
    HostTime exit;
    HostTime done;
    TrackedCommand* command = nullptr;  // good while its group is checked
    std::uint64_t group = 0;
  };

  void learn_resolution(const Stamps& stamps);
  [[nodiscard]] Nanos tick() const;
  [[nodiscard]] bool coarse() const;
  [[nodiscard]] bool fits_between(const TrackedCommand& command, Nanos device_time) const;
  [[nodiscard]] TimingFault first_look(const Case& item) const;
  [[nodiscard]] Anchor anchor_of(const Case& item) const;
  void doubt_constants(std::span<const Case> cases) const;
  bool scale_is_wrong(bool& verdict);
  /// Returns whether all that it tried lie on a believed clock.
  bool place_whole(std::span<const Case> cases);
  void place_durations(std::span<const Case> cases);
  void compare_neighbours(std::span<const Case> cases);

  Nanos stated_resolution_;
  std::optional<Ticks> first_stamp_;
  std::uint64_t common_step_ = 0;  // divides every distance between stamps
  std::uint64_t distinct_stamps_ = 0;
  std::uint64_t groups_ = 0;
  Nanos tolerance_{};  // of the group in hand
  ClockFollower queued_clock_;
  ClockFollower start_clock_;  // for drivers that take START and END from another clock
  /// NVIDIA's driver stamps a command that a user event holds as QUEUED only once it is released.
  bool queues_at_release_ = false;
  bool queued_scale_wrong_ = false;
  bool start_scale_wrong_ = false;
  double wrong_scale_ = 1;
  std::vector<Predecessor> predecessors_;  // by queue
  std::vector<const Case*> chosen_;
  std::vector<Anchor> anchors_;
  std::vector<std::optional<Fix>> fixes_;
};

}  // namespace clgap
