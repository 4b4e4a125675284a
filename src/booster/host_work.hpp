#pragma once

#include <optional>

#include "booster/fix.hpp"

namespace clgap::booster {

/// Learns at which places of a loop the program goes away to work for a while.
class HostWork {
 public:
  explicit HostWork(std::int64_t least_ns) : least_ns_(least_ns) {}

  /// Whether it does so after over a third of the calls there.
  bool often_follows(const Call& call) { return scores_[call.place] >= often; }
  [[nodiscard]] bool is_found() const { return is_found_; }

  /// At the end of a call that it is to learn about.
  void note_return(const Call& call) {
    place_ = call.place;
    left_ns_ = now_ns();
  }

  /// Before each call.
  void note_entry(const Call& call) {
    const bool goes_on = call.is_command() || call.is_wait() || call.function == Function::clFlush;
    if (!left_ns_ || !goes_on) return;
    int& score = scores_[place_];
    score = std::clamp(score + (call.entry_ns - *left_ns_ >= least_ns_ ? 2 : -1), 0, 2 * often);
    is_found_ = is_found_ || score >= often;
    left_ns_.reset();
  }

 private:
  static constexpr int often = 5;

  std::int64_t least_ns_;
  Places<int> scores_;
  std::uint64_t place_ = 0;
  std::optional<std::int64_t> left_ns_;
  bool is_found_ = false;
};

}  // namespace clgap::booster
