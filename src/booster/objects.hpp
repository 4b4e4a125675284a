#pragma once

#include <array>
#include <span>

#include "base/hash.hpp"
#include "booster/call.hpp"

namespace clgap::booster {

/// What the fixes must know of the program's objects. Any thread may call it at any time. It must
/// lie in zeroed memory.
///
/// Only a kernel may be forgotten, since an unknown kernel is taken to have every effect. The
/// functions that add anything else return false if there is no room.
class Objects {
 public:
  static constexpr std::size_t most_queues = 256;
  using Queues = std::array<cl_command_queue, most_queues>;

  [[nodiscard]] bool add_queue(cl_command_queue queue);
  void retain_queue(cl_command_queue queue) {
    if (Queue* known = find_queue(queue)) ++known->references;
  }
  /// Does nothing, and says so, if that would be the last reference.
  bool release_shared_queue(cl_command_queue queue) {
    Queue* known = find_queue(queue);
    for (std::uint64_t count = known == nullptr ? 0 : known->references.load(); count > 1;) {
      if (known->references.compare_exchange_weak(count, count - 1)) return true;
    }
    return false;
  }
  void remove_queue(cl_command_queue queue);
  std::span<const cl_command_queue> queues(Queues& room);

  /// The host can see an exposed object without a command: it is the program's own memory, has been
  /// mapped, is part of another object, or is of a kind that is not known.
  [[nodiscard]] bool set_exposed(cl_mem memory, bool exposed);
  bool is_exposed(cl_mem memory);

  /// A shared range is one that the driver has been given, or has handed out, at some time.
  [[nodiscard]] bool add_shared(const HostRange& range);
  bool is_shared(const HostRange& range);

  void add_kernel(cl_kernel kernel, cl_kernel model = nullptr);
  void set_argument(cl_kernel kernel, cl_uint index, cl_mem value);
  /// True only if `set_argument` would change nothing. Libraries set the same arguments before each
  /// launch, and this takes no lock.
  bool has_argument(cl_kernel kernel, cl_uint index, cl_mem value) {
    return last_setting(kernel, index).load(recorder::relaxed) == setting(kernel, index, value);
  }
  void forget_programs();
  /// The same for all kernels of one name.
  std::uint64_t identity_of(cl_kernel kernel);
  /// What would let the host see that a launch runs late.
  Hindrance effect_of(cl_kernel kernel);

 private:
  /// It stays in its place, where those who hold a reference find it without the lock.
  struct Queue {
    std::atomic<cl_command_queue> handle;  // null in a free place
    std::atomic<std::uint64_t> references;
  };
  struct Memory {
    cl_mem handle;
    bool exposed;
  };
  struct Kernel {
    cl_kernel handle;
    std::uint64_t identity;
    bool knows_printing;
    Hindrance printing;
    bool has_all_arguments;
    cl_uint argument_count;
    std::array<cl_mem, 64> arguments;  // those of a handle's size
  };
  struct Program {
    cl_program handle;
    Hindrance printing;
  };

  Queue* find_queue(cl_command_queue queue) {
    for (Queue& it : std::span(queues_).first(queue_places_)) {
      if (it.handle == queue && queue != nullptr) return &it;
    }
    return nullptr;
  }
  /// Other kernels' arguments may have the same place.
  std::atomic<std::uint64_t>& last_setting(cl_kernel kernel, cl_uint index) {
    return settings_[((recorder::scatter(kernel) >> 40U) + index) % settings_.size()];
  }
  /// A handle may come back as another kernel, so each new one outdates all settings.
  std::uint64_t setting(cl_kernel kernel, cl_uint index, cl_mem value) const {
    return mixed(recorder::scatter(kernel) + index, kernels_made_.load(recorder::relaxed)) ^
           reinterpret_cast<std::uintptr_t>(value);
  }
  Memory& slot_of(cl_mem memory);
  Kernel* find_kernel(cl_kernel kernel);
  Kernel& new_kernel(cl_kernel kernel);
  Hindrance printing_of_kernel(cl_kernel kernel);

  Mutex mutex_;
  std::atomic<std::size_t> queue_places_ = 0;  // that have ever been used
  std::atomic<std::uint64_t> kernels_made_ = 0;
  std::size_t memory_count_ = 0;
  std::size_t shared_count_ = 0;
  std::size_t evictions_ = 0;
  std::uint64_t builds_ = 0;
  std::array<Queue, most_queues> queues_{};
  std::array<HostRange, 256> shared_{};
  std::array<Program, 256> programs_{};
  recorder::ZeroTable<std::atomic<std::uint64_t>, 8192> settings_;
  recorder::ZeroTable<Memory, 16384> memory_;
  recorder::ZeroTable<Kernel, 4096> kernels_;
};

}  // namespace clgap::booster
