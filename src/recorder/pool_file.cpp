#include "recorder/pool_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <span>
#include <string_view>

#include "base/descriptor.hpp"

namespace clgap::recorder {
namespace {

constexpr std::uint64_t default_budget_ppm = 10'000;

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

/// The start of a small file, with a NUL after it.
std::span<char> read_start(const char* path, std::span<char> into) {
  const Descriptor file(open(path, O_RDONLY | O_CLOEXEC));
  const auto length = static_cast<std::size_t>(
      std::max<ssize_t>(read(file.get(), into.data(), into.size() - 1), 0));
  into[length] = 0;
  return into.first(length);
}

/// The kernel uses the counter only where it is steady, and the same on all processors.
wire::Clock choose_clock() {
  std::array<char, 16> source{};
  read_start("/sys/devices/system/clocksource/clocksource0/current_clocksource", source);
  const bool tsc = std::string_view(source.data()) == "tsc\n";
  return tsc && variable(wire::clock_variable) != "monotonic" ? wire::Clock::tsc
                                                              : wire::Clock::monotonic;
}

std::uint64_t process_age_ns() {
  std::array<char, 1024> status{};
  read_start("/proc/self/stat", status);
  const char* field = std::strrchr(status.data(), ')');
  constexpr int fields_before_start_time = 20;
  for (int i = 0; i < fields_before_start_time && field != nullptr; ++i) {
    field = std::strchr(field + 1, ' ');
  }
  if (field == nullptr) return 0;
  const std::uint64_t started_ns =
      std::strtoull(field, nullptr, 10) *
      (1'000'000'000U / static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK)));
  return std::max(wire::nanoseconds_of(CLOCK_BOOTTIME), started_ns) - started_ns;
}

const char* base_name(const char* path) {
  const char* slash = std::strrchr(path, '/');
  return slash == nullptr ? path : slash + 1;
}

/// The program's name, or its script's. No other argument is kept: they may hold secrets.
void find_name(std::span<char> name) {
  std::array<char, 4096> buffer{};
  const std::span<char> words = read_start("/proc/self/cmdline", buffer);
  const char* chosen = base_name(words.empty() ? program_invocation_short_name : words.data());
  const bool python = std::string_view(chosen).starts_with("python");
  for (std::size_t at = 0; python && at < words.size(); at += std::strlen(&words[at]) + 1) {
    const std::string_view word = &words[at];
    if (word == "-c") break;
    if (!word.ends_with(".py")) continue;
    chosen = base_name(&words[at]);
    break;
  }
  std::memcpy(name.data(), chosen, std::min(std::strlen(chosen), name.size() - 1));
}

wire::Identity identify(std::uint32_t chunk_count) {
  wire::Identity identity{.magic = wire::pool_magic,
                          .version = wire::layout_version,
                          .chunk_count = chunk_count,
                          .pid = getpid(),
                          .rank = wire::rank_from_environment(),
                          .clock = choose_clock(),
                          .budget_ppm = default_budget_ppm,
                          .startup_ns = process_age_ns()};
  if (variable(wire::timing_variable) == "all") identity.timing = wire::Timing::all;
  if (variable(wire::timing_variable) == "off") identity.timing = wire::Timing::off;
  if (const char* budget = std::getenv(wire::budget_variable)) {
    identity.budget_ppm = std::strtoull(budget, nullptr, 10);
  }
  find_name(identity.name);
  identity.origin = wire::read_clock(identity.clock);
  return identity;
}

void find_labels(wire::Labels& labels) {
  const auto set = [](std::span<char> label, std::string_view text) {
    text.copy(label.data(), label.size() - 1);
  };
  read_start("/proc/sys/kernel/random/boot_id", labels.boot);
  set(labels.workload, variable(wire::name_variable));
  set(labels.slurm_job, variable("SLURM_JOB_ID"));
  set(labels.kubernetes_namespace, variable("POD_NAMESPACE"));
  set(labels.pod, variable("POD_NAME"));
  if (variable("KUBERNETES_SERVICE_HOST").empty()) return;
  if (labels.pod[0] == 0) set(labels.pod, variable("HOSTNAME"));
  if (labels.kubernetes_namespace[0] == 0)
    read_start("/var/run/secrets/kubernetes.io/serviceaccount/namespace",
               labels.kubernetes_namespace);
}

/// A daemon's spool, which all may write to. No file in it can be believed.
bool is_shared(const Descriptor& spool) {
  struct stat status{};
  return fstat(spool.get(), &status) == 0 && (status.st_mode & S_IWOTH) != 0;
}

/// Pools pile up while a daemon is away, and must not fill the disk that the job writes to.
bool is_crowded(const Descriptor& spool) {
  struct statvfs disk{};
  return fstatvfs(spool.get(), &disk) == 0 && disk.f_bavail < disk.f_blocks / 10 &&
         disk.f_bavail * disk.f_frsize < wire::plenty_of_disk_bytes;
}

bool is_abandoned(const Descriptor& spool) {
  const Descriptor owner(openat(spool.get(), wire::owner_file, O_RDONLY | O_CLOEXEC));
  return owner && flock(owner.get(), LOCK_SH | LOCK_NB) == 0;
}

/// Takes the blocks now, so that a full disk is an error here and no SIGBUS later. Returns how many
/// chunks there is room for, or 0 with `errno` set.
std::uint32_t allocate(const Descriptor& file) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  for (std::uint32_t chunks = wire::most_chunks; chunks >= wire::fewest_chunks; chunks /= 2) {
    const std::size_t bytes = wire::pool_bytes(chunks);
    // Going past the limit would kill the job with SIGXFSZ.
    errno =
        bytes > limit.rlim_cur ? EFBIG : posix_fallocate(file.get(), 0, static_cast<off_t>(bytes));
    if (errno == 0) return chunks;
  }
  return 0;
}

wire::PoolFront* map_pool(const Descriptor& file) {
  const std::uint32_t chunks = flock(file.get(), LOCK_EX | LOCK_NB) == 0 ? allocate(file) : 0;
  if (chunks == 0) return nullptr;
  const std::size_t bytes = wire::pool_bytes(chunks);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) return nullptr;
  // The mapping keeps the lock after the descriptor is closed, so a child must not inherit it.
  madvise(memory, bytes, MADV_DONTFORK);
  auto* pool = static_cast<wire::PoolFront*>(memory);
  pool->header.free_chunks = chunks;
  find_labels(pool->header.labels);
  pool->header.identity = identify(chunks);
  return pool;
}

}  // namespace

wire::PoolFront* create_pool() {
  const char* folder = secure_getenv(wire::spool_variable);
  if (folder == nullptr) return nullptr;
  const Descriptor spool(open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!spool) return nullptr;
  const bool shared = is_shared(spool);
  if (!shared && is_abandoned(spool)) return nullptr;

  // The time tells apart processes with one id, as after exec or in other containers.
  std::array<char, 48> draft{};
  std::snprintf(draft.data(), draft.size(), "%020" PRIu64 "-%d",
                wire::nanoseconds_of(CLOCK_REALTIME), getpid());
  const Descriptor file(
      openat(spool.get(), draft.data(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) return nullptr;
  const bool crowded = shared && is_crowded(spool);
  errno = ENOSPC;
  wire::PoolFront* pool = crowded ? nullptr : map_pool(file);
  std::array<char, 80> name{};
  if (pool != nullptr) {
    std::snprintf(name.data(), name.size(), "%s%s", draft.data(), wire::pool_suffix);
  } else {
    std::snprintf(name.data(), name.size(), "%s%s%d", draft.data(), wire::failure_suffix, errno);
    [[maybe_unused]] const int ignored = ftruncate(file.get(), 0);
  }
  renameat(spool.get(), draft.data(), spool.get(), name.data());
  return pool;
}

}  // namespace clgap::recorder
