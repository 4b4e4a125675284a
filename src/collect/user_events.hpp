#pragma once

#include <map>
#include <set>
#include <vector>

#include "wire/records.hpp"

namespace clgap {

/// Knows which user events are not set yet, and so which commands they hold back.
class UserEvents {
 public:
  /// What holds a command: a user event's serial, a number that stands for several, or 0.
  using Gate = wire::Serial;

  void create(wire::Serial event);
  void set(wire::Serial event);

  /// A gate that is shut while either is, or 0 if both are open.
  Gate join(Gate one, Gate other) { return unset_.empty() ? 0 : join_shut(one, other); }

 private:
  Gate join_shut(Gate one, Gate other);
  [[nodiscard]] std::set<wire::Serial> unset_in(Gate gate) const;

  std::set<wire::Serial> unset_;
  std::map<Gate, std::vector<wire::Serial>> groups_;
  Gate next_group_ = Gate{1} << 63U;
};

}  // namespace clgap
