#include "base/memory.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace clgap {
namespace {

namespace fs = std::filesystem;

/// The number after `key`, or the file's first if that is empty.
std::optional<std::uint64_t> number_in(const fs::path& path, const std::string& key = {}) {
  std::ifstream file(path);
  for (std::string word; !key.empty() && file >> word && word != key;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

}  // namespace

std::uint64_t available_memory_bytes() {
  std::uint64_t bytes =
      number_in("/proc/meminfo", "MemAvailable:").value_or(UINT64_MAX / 1024) * 1024;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    const bool unified = line.starts_with("0::");
    if (!unified && line.find(":memory:") == std::string::npos) continue;
    for (fs::path group = fs::path(line.substr(line.find('/'))).relative_path();;
         group = group.parent_path()) {
      const fs::path folder = (unified ? "/sys/fs/cgroup" : "/sys/fs/cgroup/memory") / group;
      if (const auto limit =
              number_in(folder / (unified ? "memory.max" : "memory.limit_in_bytes"))) {
        // Cached files make way, so only anonymous memory counts as used.
        const std::uint64_t used =
            number_in(folder / "memory.stat", unified ? "anon" : "total_rss").value_or(0);
        bytes = std::min(bytes, *limit - std::min(used, *limit));
      }
      if (group.empty()) break;
    }
  }
  return bytes;
}

}  // namespace clgap
