#include "booster/pin.hpp"

#include <unistd.h>

namespace clgap::booster {
namespace {

constexpr std::size_t least_pinned_bytes = 16U << 10U;
constexpr std::size_t most_pinned_bytes = 1U << 30U;
/// Of the host's memory, and of the device's, where a driver may keep a copy.
constexpr std::size_t memory_per_pinned_byte = 16;
constexpr std::uint64_t copies_to_pin = 3;
/// A pin that ends sooner has cost more than it saved.
constexpr std::uint64_t uses_to_pay = 16;
constexpr int most_early_ends = 3;

/// Programs come to rely on NVIDIA's driver taking the bytes of such a write before it returns,
/// which it does only from memory that is not pinned.
bool may_be_taken_at_once(const Call& call) {
  return call.traits().work == wire::Work::write && !call.blocking &&
         call.host.bytes() <= 64U << 10U;
}

bool gains_by_pin(const Call& call) { return call.is_plain_copy() && !may_be_taken_at_once(call); }

/// NVIDIA's driver, on a card with memory of its own.
bool is_tested_on(cl_device_id device) {
  auto* const platform =
      info<cl_platform_id, Function::clGetDeviceInfo>(device, cl_uint{CL_DEVICE_PLATFORM});
  const auto name =
      info<std::array<char, 64>, Function::clGetPlatformInfo>(platform, cl_uint{CL_PLATFORM_NAME});
  return std::string_view(name.data()) == "NVIDIA CUDA" &&
         info<cl_bool, Function::clGetDeviceInfo>(device, cl_uint{CL_DEVICE_HOST_UNIFIED_MEMORY}) ==
             CL_FALSE;
}

}  // namespace

Hindrance Pin::hindrance() const {
  if (failure_ != Hindrance::none) return failure_;
  Hindrance why = Hindrance::no_repeated_copies;
  for (const Candidate& it : candidates_) {
    if (it.copies < copies_to_pin) continue;
    if (!it.is_unfit && it.early_ends < most_early_ends) return Hindrance::none;
    why = it.is_unfit ? Hindrance::unfit_memory : Hindrance::short_lived_memory;
  }
  return why;
}

Pin::Candidate& Pin::candidate_for(const HostRange& range) {
  auto* found = std::ranges::find(candidates_, range, &Candidate::range);
  if (found == candidates_.end()) {
    found = std::ranges::min_element(candidates_, {}, &Candidate::last_copy);
    *found = {range};
  }
  found->last_copy = ++copies_;
  return *found;
}

bool Pin::may_pin_on(cl_command_queue queue) {
  auto* const device = queue_info<cl_device_id>(queue, CL_QUEUE_DEVICE);
  if (device == tried_device_) return true;
  if (common->needs_tested_driver && !is_tested_on(device)) {
    failure_ = Hindrance::untested_driver;
  } else if (!watch_.start()) {
    failure_ = Hindrance::no_watch;
  } else if (!can_undo_stale_pins(queue)) {
    failure_ = Hindrance::failed_trial;
  }
  const auto host_bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * getpagesize());
  const auto device_bytes =
      info<cl_ulong, Function::clGetDeviceInfo>(device, cl_uint{CL_DEVICE_GLOBAL_MEM_SIZE});
  most_bytes_ =
      std::min(most_pinned_bytes, std::min(host_bytes, device_bytes) / memory_per_pinned_byte);
  tried_device_ = device;
  return failure_ == Hindrance::none;
}

void Pin::pin(cl_command_queue queue, Candidate& candidate) {
  const HostRange& range = candidate.range;
  auto* const free = std::ranges::find_if(held_, [](const Held& it) { return !it.memory; });
  const auto slot = static_cast<std::size_t>(free - held_.begin());
  if (free == held_.end()) return;
  common->drain();
  common->spend_on_switch([&] {
    if (!may_pin_on(queue)) return;
    candidate.is_unfit = now_.bytes + range.bytes() > most_bytes_ ||
                         common->objects.is_shared(range) || !watch_.watch(slot, range) ||
                         !free->memory.pin(queue, range.start(), range.bytes());
  });
  if (!free->memory) return watch_.forget(slot);
  free->uses = 0;
  now_ = {now_.ranges + 1, now_.bytes + range.bytes()};
  if (now_.bytes > peak_.bytes) peak_ = now_;
  has_acted = true;
}

void Pin::unpin(std::size_t slot) {
  PinnedMemory& memory = held_[slot].memory;
  now_ = {now_.ranges - 1, now_.bytes - memory.range().bytes()};
  common->drain();
  common->spend_on_switch([&] {
    if (!memory.unpin()) failure_ = Hindrance::failed_trial;
  });
  watch_.forget(slot);
}

void Pin::let_go() {
  for (std::size_t slot = 0; now_.ranges > 0; ++slot) {
    if (held_[slot].memory) unpin(slot);
  }
}

void Pin::before(Call& call) {
  if (now_.ranges == 0) return;
  // A driver may also put memory of its own where a pin was.
  if (!watch_.catch_up(call.kernel == nullptr && !call.is_wait())) failure_ = Hindrance::no_watch;
  if (failure_ != Hindrance::none) return let_go();
  for (std::size_t slot = 0, left = now_.ranges; left > 0; ++slot) {
    Held& it = held_[slot];
    if (!it.memory) continue;
    --left;
    const HostRange range = it.memory.range();
    const bool serves = gains_by_pin(call) && range.holds(call.host);
    // A driver may refuse a copy that is partly pinned, and a second buffer over the same memory.
    if (watch_.has_changed(slot) || call.takes_host_memory ||
        (!serves && range.overlaps(call.host))) {
      if (it.uses < uses_to_pay) ++candidate_for(range).early_ends;
      unpin(slot);
    } else if (serves) {
      ++it.uses;
      call.is_pinned = true;
    }
  }
}

void Pin::after(Call& call) {
  if (!gains_by_pin(call) || call.status != CL_SUCCESS || call.is_pinned ||
      call.host.bytes() < least_pinned_bytes)
    return;
  Candidate& it = candidate_for(call.host);
  // The memory is still this call's, so the program can neither change nor free it. A staged write
  // would gain nothing.
  if (++it.copies >= copies_to_pin && is_on() && failure_ == Hindrance::none && !it.is_unfit &&
      it.early_ends < most_early_ends &&
      (call.staging == nullptr || call.traits().work == wire::Work::read))
    pin(call.queue, it);
}

}  // namespace clgap::booster
