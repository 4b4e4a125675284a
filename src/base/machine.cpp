#include "base/machine.hpp"

#include <sched.h>
#include <sys/statfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <optional>
#include <sstream>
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

cpu_set_t own_processors() {
  cpu_set_t set{};
  sched_getaffinity(0, sizeof set, &set);
  return set;
}

Nanos busy_time() {
  const cpu_set_t own = own_processors();
  std::int64_t ticks = 0;
  std::ifstream file("/proc/stat");
  for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
    std::size_t processor = 0;
    std::array<std::int64_t, 3> times{};  // user, nice and system
    std::istringstream(line.substr(3)) >> processor >> times[0] >> times[1] >> times[2];
    if (line[3] != ' ' && CPU_ISSET(processor, &own)) ticks += times[0] + times[1] + times[2];
  }
  return ticks * (Nanos(std::chrono::seconds(1)) / sysconf(_SC_CLK_TCK));
}

}  // namespace

OthersLoad::OthersLoad() : busy_(busy_time()) {}

double OthersLoad::share() const {
  const cpu_set_t own = own_processors();
  const Nanos passed = host_now() - begin_;
  if (passed < std::chrono::milliseconds(500) || CPU_COUNT(&own) == 0) return 0;
  return as_double(busy_time() - busy_ - (process_cpu_time() - own_)) /
         as_double(passed * CPU_COUNT(&own));
}

std::optional<std::string_view> network_file_system(std::uint32_t type) {
  switch (type) {
    case 0x6969: return "NFS";
    case 0x0BD00BD0: return "Lustre";
    case 0x47504653: return "GPFS";
    case 0x19830326: return "BeeGFS";
    case 0x00C36400: return "Ceph";
    case 0xAAD7AAEA: return "PanFS";
    case 0x5346414F:
    case 0x6B414653: return "AFS";
    case 0x517B:
    case 0xFE534D42:
    case 0xFF534D42: return "SMB";
    case 0x01021997: return "9P";
    case 0x65735546: return "FUSE, which usually is";
    default: return std::nullopt;
  }
}

std::optional<std::string_view> network_file_system_of(const fs::path& path) {
  struct statfs disk{};
  if (statfs(path.c_str(), &disk) != 0) return std::nullopt;
  return network_file_system(static_cast<std::uint32_t>(disk.f_type));
}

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
