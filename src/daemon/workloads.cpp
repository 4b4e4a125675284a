#include "daemon/workloads.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace clgap {

std::string Workloads::enter(const std::string& workload) {
  std::string label = printable(workload);
  if (!rows_.contains(label) && rows_.size() - rows_.count(overflow) >= most_) {
    // A running job is worth more than the end of one that is over.
    const auto idle = std::ranges::min_element(rows_, {}, [](const auto& it) {
      return std::pair(it.second.jobs > 0 || it.first == overflow, it.second.idle_since);
    });
    if (idle->second.jobs == 0 && idle->first != overflow) {
      rows_.erase(idle);
    } else {
      label = overflow;
    }
  }
  ++rows_[label].jobs;
  return label;
}

void Workloads::leave(const std::string& label, HostTime now) {
  Row& row = rows_.at(label);
  --row.jobs;
  row.idle_since = now;
}

bool Workloads::retire(HostTime now) {
  return std::erase_if(rows_, [&](const auto& it) {
           return it.second.jobs == 0 && now - it.second.idle_since >= retire_after_;
         }) > 0;
}

std::map<std::string, Counters> Workloads::counters() const {
  std::map<std::string, Counters> all;
  for (const auto& [label, row] : rows_) all.emplace(label, row.counters);
  return all;
}

}  // namespace clgap
