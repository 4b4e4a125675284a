#pragma once

#include "booster/host_work.hpp"
#include "booster/pinned_memory.hpp"

namespace clgap::booster {

/// Returns at once from a wait whose commands have no effect that anything but later commands of
/// their queue could see. It follows one in-order queue at a time.
class DeferWaits final : public Fix {
 public:
  DeferWaits(Common& shared, Fix& pin) : Fix(wire::FixId::defer_waits, shared), pin_(&pin) {}

  [[nodiscard]] Hindrance hindrance() const override;
  void before(Call& call) override;
  void after(Call& call) override;
  void settle() override;
  void let_go() override;
  void switch_off() override;

  /// Also where it has staged copies, which is no hindrance.
  [[nodiscard]] bool lacks_source() const { return last_refusal_ == Hindrance::no_source; }

  /// Bounds how far the host runs ahead, by what a wait usually stands for.
  void pace(std::int64_t between_waits_ns);

 private:
  void follow(cl_command_queue queue);
  void expose(Hindrance why);
  [[nodiscard]] Hindrance effect_of(const Call& call) const;
  void before_command(Call& call);
  bool may_defer(const Call& call);
  void hold(std::span<const cl_event> events);
  void stage(Call& call);
  void before_read(Call& call);
  [[nodiscard]] bool ends_queue(const Call& call) const;
  void take_note(const Call& call);
  void note_done();

  Fix* pin_;
  cl_command_queue queue_ = nullptr;
  bool is_in_order_ = false;
  /// What could show that the queue's unfinished commands run late.
  Hindrance effect_ = Hindrance::waits_are_needed;
  Hindrance last_refusal_ = Hindrance::none;
  cl_event last_event_ = nullptr;  // of its last command, if that has one
  HostWork work_{30'000};          // after waits

  // What the program believes to be done.
  std::size_t deferred_ = 0;
  std::size_t most_deferred_ = 0;
  bool has_deferred_finish_ = false;
  std::array<cl_event, 256> events_{};
  std::size_t event_count_ = 0;

  PinnedMemory staging_;
  cl_context staging_context_ = nullptr;
  std::size_t staged_bytes_ = 0;
  /// A read whose bytes go to `staged_read_`, and must be passed on before the program looks.
  HostRange read_target_;
  const void* staged_read_ = nullptr;
  Places<bool> is_awaited_at_once_;
  std::optional<std::uint64_t> read_place_;  // if the last call was a read that did not block
};

}  // namespace clgap::booster
