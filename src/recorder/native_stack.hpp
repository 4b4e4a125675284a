#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <span>

#include "recorder/writer.hpp"

struct dl_phdr_info;

namespace clgap::recorder {

/// Unwinds the calling thread's stack into modules and offsets, which outlive the process.
class NativeStacks {
 public:
  using Frames = std::array<std::uint64_t, wire::most_frames>;

  /// Writes the records of modules that are new. Frames in no module are left out.
  std::span<const std::uint64_t> capture(Frames& room, Writer& writer);

 private:
  struct Module {
    std::atomic<std::uint64_t> key;
    std::atomic<bool> defined;  // its record is in the pool
  };

  /// The module's id, or `wire::most_modules` if it cannot have one.
  std::uint32_t define(const dl_phdr_info& module, Writer& writer);

  std::array<Module, wire::most_modules> modules_;
};

}  // namespace clgap::recorder
