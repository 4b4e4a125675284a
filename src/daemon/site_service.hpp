#pragma once

#include <sys/types.h>

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>
#include <vector>

#include "collect/stack_naming.hpp"

namespace clgap {

/// Names call sites for a daemon. A pool may point at any file, so the files are read by a child
/// process that has only the rights of the pool's owner, and whose crash costs only the names.
class SiteService {
 public:
  /// The word that makes this program that child.
  static constexpr std::string_view command = "name-sites";

  /// It must not outlive the service.
  StackNamer namer_for(uid_t user, gid_t group);
  /// From now on, sites get only their module and offset.
  void stop() { stopped_ = true; }

  /// The child's part: from standard input to standard output. Returns its exit status.
  static int serve();

 private:
  std::vector<SiteNamed> name(uid_t user, gid_t group, const std::vector<Stack>& stacks);

  std::mutex mutex_;
  std::map<std::pair<uid_t, Stack>, SiteNamed> known_;  // most jobs run the same program again
  std::atomic<bool> stopped_ = false;
};

}  // namespace clgap
