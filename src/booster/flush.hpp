#pragma once

#include "booster/host_work.hpp"

namespace clgap::booster {

/// Submits a command at once where host work often follows it.
class Flush final : public Fix {
 public:
  explicit Flush(Common& shared) : Fix(wire::FixId::flush, shared) {}

  [[nodiscard]] Hindrance hindrance() const override {
    return work_.is_found() ? Hindrance::none : Hindrance::no_host_work;
  }

  void before(Call& call) override { work_.note_entry(call); }

  void after(Call& call) override {
    if (!call.is_command() || call.blocking || call.status != CL_SUCCESS) return;
    if (is_on() && work_.often_follows(call)) {
      recorded<Function::clFlush>()(call.queue);
      has_acted = true;
    }
    work_.note_return(call);
  }

 private:
  HostWork work_{100'000};
};

}  // namespace clgap::booster
