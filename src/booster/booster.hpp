#pragma once

#include "booster/defer_waits.hpp"
#include "booster/experiment.hpp"
#include "booster/flush.hpp"
#include "booster/gate.hpp"
#include "booster/pin.hpp"
#include "booster/rhythm.hpp"
#include "booster/sleep_waits.hpp"

namespace clgap::booster {

/// One process's fixes, and the experiment that switches them. It is never destroyed; a forked
/// child makes its own.
class Booster {
 public:
  /// Null if there was no memory for it.
  static Booster* get() {
    Booster* const booster = running.load(recorder::acquire);
    return booster != nullptr ? booster : start();
  }
  /// Null before this process's first call.
  static inline constinit std::atomic<Booster*> running = nullptr;

  Booster(wire::FixSet asked, bool trial);

  Common& common() { return common_; }
  Gate& gate() { return gate_; }

  // These are for the gate's holder.
  /// Whether a call may go past the fixes. `is_step` says that it is a command or a wait.
  bool dozes(bool is_step) {
    if (steps_to_doze_ == 0) return false;
    if (is_step && --steps_to_doze_ == 0) doze_on();
    return true;
  }
  void before(Call& call);
  void after(Call& call);
  void settle() { defer_waits_.settle(); }
  void let_go();
  void publish();

  /// From any thread.
  void note_fork() { pin_.note_fork(); }

 private:
  static Booster* start();

  void follow_loop(Call& call);
  void advance();
  void doze();
  void doze_on();
  void switch_to(wire::FixSet arm);
  void heed_bar();
  [[nodiscard]] Hindrance hindrance_of(const Fix& fix) const;

  Common common_;
  Gate gate_{common_};
  Pin pin_{common_};
  DeferWaits defer_waits_{common_, pin_};
  SleepWaits sleep_waits_{common_};
  Flush flush_{common_};
  /// In the order in which they see a call.
  std::array<Fix*, wire::fix_count> all_{&pin_, &defer_waits_, &sleep_waits_, &flush_};
  wire::FixSet asked_;
  wire::FixSet tried_ = 0;

  Rhythm rhythm_;
  Experiment experiment_;
  std::size_t steps_to_doze_ = 0;
  std::int64_t waking_ns_ = 0;
  std::uint32_t last_token_ = 0;
  std::int64_t next_publishing_ns_ = 0;
  bool has_exit_handler_ = false;
};

}  // namespace clgap::booster
