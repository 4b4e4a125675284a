#pragma once

#include <atomic>

#include "booster/call.hpp"
#include "booster/objects.hpp"

namespace clgap::booster {

/// What the fixes share.
struct Common {
  /// From any thread. The fixes that need the program to themselves then stand aside for good.
  void bar(Hindrance why) {
    Hindrance none = Hindrance::none;
    barred.compare_exchange_strong(none, why);
  }

  /// Keeps the status of a wait that the program did not make, for its next one.
  void keep(cl_int status) {
    if (status == CL_SUCCESS) return;
    if (late_error == CL_SUCCESS) late_error = status;
    bar(Hindrance::driver_error);
  }

  /// Waits for all queues. A driver chooses how to copy when a command is enqueued, so none may be
  /// under way while a pin begins or ends.
  void drain() {
    Objects::Queues room;
    const std::span queues = objects.queues(room);
    // One may wait for another's commands.
    for (cl_command_queue queue : queues) direct<Function::clFlush>()(queue);
    for (cl_command_queue queue : queues) keep(recorded<Function::clFinish>()(queue));
  }

  /// Runs `work` as what it costs to switch a fix.
  template <class Work>
  void spend_on_switch(Work work) {
    const std::int64_t begin_ns = now_ns();
    spend(Function::clEnqueueMapBuffer, true, work);
    switching_ns += now_ns() - begin_ns;
  }

  std::atomic<Hindrance> barred = Hindrance::none;
  std::atomic<bool> has_had_queue = false;
  bool needs_tested_driver = false;
  cl_int late_error = CL_SUCCESS;
  std::int64_t switching_ns = 0;
  wire::FixSet on = 0;
  Objects objects;
};

/// One way to make a job faster. It is called by one thread at a time, and watches the program's
/// calls also while it is off.
class Fix : recorder::Pinned {  // NOLINT(cppcoreguidelines-special-member-functions)
 public:
  /// Why it would do nothing here, as far as it has seen.
  [[nodiscard]] virtual Hindrance hindrance() const { return Hindrance::none; }
  virtual void before(Call& /*call*/) {}
  virtual void after(Call& /*call*/) {}
  /// Catches up with all that the program believes to be done.
  virtual void settle() {}
  /// Settles, and gives back what it holds of the driver's. It may go on afterwards.
  virtual void let_go() {}
  virtual void switch_off() { settle(); }

  [[nodiscard]] wire::FixId id() const { return id_; }
  [[nodiscard]] bool is_on() const { return (common->on & bit_of(id_)) != 0; }

  /// Whether it has changed any call in this loop.
  bool has_acted = false;

 protected:
  Fix(wire::FixId id, Common& shared) : common(&shared), id_(id) {}
  ~Fix() = default;

  Common* common;

 private:
  wire::FixId id_;
};

/// What a fix has learnt of the places in a loop. One that collides with another starts anew.
template <class Knowledge>
class Places {
 public:
  Knowledge& operator[](std::uint64_t place) {
    Slot& slot = slots_[place % slots_.size()];
    if (slot.place != place) slot = {place};
    return slot.knowledge;
  }

 private:
  struct Slot {
    std::uint64_t place = 0;
    Knowledge knowledge{};
  };
  std::array<Slot, 1021> slots_{};
};

}  // namespace clgap::booster
