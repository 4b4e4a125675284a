#pragma once

#include <array>
#include <cstdint>
#include <optional>

namespace clgap::booster {

/// Finds a loop in a stream of commands and waits while it runs, and says where its iterations
/// begin. Each is a token, which is the same for the same function, kernel and size.
class Rhythm {
 public:
  enum class Beat : std::uint8_t { none, found, iteration, lost };

  /// An iteration begins with this token, if the answer is `found` or `iteration`.
  Beat add(std::uint32_t token, bool waits, std::int64_t now_ns);

  /// Of the iterations in which the loop was found.
  [[nodiscard]] std::int64_t period_ns() const { return period_ns_; }
  [[nodiscard]] std::size_t steps() const { return period_; }
  [[nodiscard]] std::int64_t waits() const { return waits_; }

 private:
  static constexpr std::size_t most_steps = 8192;
  struct Step {
    std::int64_t at_ns = 0;
    std::uint32_t token = 0;
    bool waits = false;
  };

  /// 0 is the latest.
  [[nodiscard]] const Step& back(std::size_t age) const {
    return steps_[(count_ - 1 - age) % most_steps];
  }
  std::optional<std::size_t> find_period();
  void adopt(std::size_t period);
  bool has_changed(std::int64_t now_ns);
  Beat lose();

  std::array<Step, most_steps> steps_{};
  std::array<std::uint16_t, most_steps> borders_{};
  std::size_t count_ = 0;
  std::size_t next_search_ = 0;

  std::size_t period_ = 0;  // in steps; 0 without a loop
  std::int64_t period_ns_ = 0;
  std::int64_t waits_ = 0;
  std::uint32_t anchor_ = 0;  // its rarest token
  std::size_t anchors_ = 0;   // in an iteration
  std::size_t anchors_seen_ = 0;
  std::size_t since_anchor_ = 0;
  // Which tokens an iteration has, as a bit for each.
  std::uint64_t usual_tokens_ = 0;
  std::uint64_t tokens_ = 0;
  std::int64_t last_usual_ns_ = 0;
  std::size_t unusual_iterations_ = 0;  // since then
};

}  // namespace clgap::booster
