#pragma once

#include <spdlog/spdlog.h>

#include <atomic>
#include <cstdint>
#include <exception>
#include <string_view>

#include "base/time.hpp"

namespace clgap {

/// Warnings of one kind, of which a daemon logs a few a minute at most.
class Complaint {
 public:
  void say(std::string_view text) {
    constexpr int most = 10;
    if (host_now() - since_ > std::chrono::minutes(1)) {
      since_ = host_now();
      count_ = 0;
    }
    if (count_ < most)
      spdlog::warn("{}{}", text,
                   ++count_ == most ? " No more of these are logged for a minute." : "");
  }

  /// Whether `action` went without an exception.
  template <class Action>
  bool attempt(Action action) {
    try {
      action();
      return true;
    } catch (const std::exception& error) {
      ++failures_;
      say(error.what());
      return false;
    }
  }

  /// Of attempts. Any thread may ask.
  [[nodiscard]] std::uint64_t failures() const { return failures_; }

 private:
  std::atomic<std::uint64_t> failures_ = 0;
  HostTime since_ = host_now();
  int count_ = 0;
};

}  // namespace clgap
