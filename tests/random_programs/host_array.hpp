#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "base/descriptor.hpp"

namespace random_programs {

/// Some of the program's own memory, and the ways in which that loses its pages.
class HostArray {
 public:
  enum class Kind : std::uint8_t { heap, mapping, shared_file };
  /// Drivers and the booster treat copies of up to 64 KiB apart. Half of it is such a copy.
  static constexpr std::size_t bytes = 80U << 10U;

  explicit HostArray(Kind kind);
  HostArray(const HostArray&) = delete;
  HostArray& operator=(const HostArray&) = delete;
  HostArray(HostArray&&) = delete;
  HostArray& operator=(HostArray&&) = delete;
  ~HostArray();

  [[nodiscard]] std::span<unsigned char> data() const { return {start_, bytes}; }
  /// Gives it new pages, mostly at the same address. False if a system call failed. An array of the
  /// heap is free during `meanwhile`.
  bool renew(std::uint64_t way, const std::function<void()>& meanwhile = {});

 private:
  Kind kind_;
  clgap::Descriptor file_;
  unsigned char* start_ = nullptr;
};

/// Forks a child that ends at once. The next write to a page that something else holds copies it.
void fork_briefly();

}  // namespace random_programs
