#pragma once

#include <sys/types.h>

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <span>

#include "collect/stacks/frame_table.hpp"
#include "collect/stacks/python_stacks.hpp"

struct Dwfl;

namespace clgap {

/// Where a thread was. Registers are numbered as x86-64's DWARF has them.
struct ThreadContext {
  static constexpr std::size_t frame_pointer = 6;
  static constexpr std::size_t stack_pointer = 7;
  static constexpr std::size_t program_counter = 16;

  std::array<std::optional<std::uint64_t>, 17> registers;
  /// From the stack pointer up. Empty for a thread that waits, whose stack stays as it is.
  std::span<const char> stack;
};

/// The modules of another process, and the unwinding of its threads.
class NativeStacks {
 public:
  explicit NativeStacks(pid_t pid);
  NativeStacks(const NativeStacks&) = delete;
  NativeStacks& operator=(const NativeStacks&) = delete;
  NativeStacks(NativeStacks&&) = delete;
  NativeStacks& operator=(NativeStacks&&) = delete;
  ~NativeStacks() = default;

  /// The minor version of the CPython among its modules, which is 0 if that is not known.
  [[nodiscard]] std::optional<std::pair<int, PythonStacks::Addresses>> find_python() const;
  FrameIds stack_of(const ThreadContext& context, FrameTable& frames);
  /// It has met an address in none of its modules.
  [[nodiscard]] bool is_stale() const { return stale_; }

 private:
  friend struct UnwindingCallbacks;

  void unwind(const ThreadContext& context);
  const FrameIds& frames_before(std::uint64_t address, FrameTable& frames);

  pid_t pid_;
  std::shared_ptr<Dwfl> session_;
  std::optional<bool> can_unwind_;
  bool stale_ = false;
  const ThreadContext* context_ = nullptr;
  std::vector<std::uint64_t> addresses_;
  std::optional<std::uint64_t> last_stack_pointer_;  // of a last frame without a frame pointer
  std::map<std::uint64_t, FrameIds> named_;
};

}  // namespace clgap
