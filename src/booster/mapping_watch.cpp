#include "booster/mapping_watch.hpp"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <cinttypes>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "base/descriptor.hpp"

namespace clgap::booster {
namespace {

// The archive is built with kernel headers that are older than these.
constexpr int user_mode_only = 1;
constexpr long close_range_call = 436;
constexpr unsigned close_range_unshare = 2;
struct WriteProtect {
  uffdio_range range;
  std::uint64_t mode;
};
constexpr unsigned long write_protect_request = _IOWR(UFFDIO, 0x06, WriteProtect);

/// Before Linux 5.15, the kernel's note of an unread event could be lost when there were two.
bool counts_unread_events() {
  utsname system{};
  return uname(&system) == 0 && strverscmp(system.release, "5.15") >= 0;
}

HostRange pages_of(const HostRange& range) {
  const auto page = static_cast<std::uintptr_t>(getpagesize());
  return {range.begin / page * page, (range.end + page - 1) / page * page};
}

/// The whole mappings that hold the range, if all are private and anonymous.
std::optional<HostRange> anonymous_mappings_of(const HostRange& range) {
  std::FILE* const maps = std::fopen("/proc/self/maps", "re");
  if (maps == nullptr) return std::nullopt;
  HostRange found{range.begin, range.begin};
  char* line = nullptr;
  for (std::size_t room = 0; found.end < range.end && getline(&line, &room, maps) > 0;) {
    HostRange mapping;
    std::array<char, 5> access{};
    std::uintmax_t inode = 0;
    if (std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s %*s %*s %ju", &mapping.begin, &mapping.end,
                    access.data(), &inode) != 4)
      break;
    if (mapping.end <= found.end) continue;
    if (mapping.begin > found.end || inode != 0 || std::strcmp(access.data(), "rw-p") != 0) break;
    found = {std::min(found.begin, mapping.begin), mapping.end};
  }
  std::free(line);
  std::fclose(maps);
  return found.end >= range.end ? std::optional(found) : std::nullopt;
}

}  // namespace

bool MappingWatch::enrol(const HostRange& pages) const {
  uffdio_register request{.range = {pages.begin, pages.bytes()}, .mode = UFFDIO_REGISTER_MODE_WP};
  return ioctl(descriptor_, UFFDIO_REGISTER, &request) == 0;
}

void MappingWatch::mark_changed(const HostRange& range) {
  for (Slot& slot : slots_) {
    if (range.overlaps({slot.begin, slot.end})) slot.changed = true;
  }
}

void MappingWatch::read_events() {
  // A table of descriptors of its own, which the program cannot close, and which keeps none of the
  // program's open.
  const auto own = static_cast<unsigned>(descriptor_);
  const bool is_apart = syscall(close_range_call, own + 1, ~0U, close_range_unshare) == 0 &&
                        syscall(close_range_call, 0, own - 1, 0) == 0;
  pollfd events{.fd = descriptor_, .events = POLLIN};
  state_ = is_apart ? State::waiting : State::failed;
  if (!is_apart) return;
  for (;;) {
    poll(&events, 1, -1);
    state_ = State::reading;
    for (uffd_msg it{}; syscall(SYS_read, own, &it, sizeof it) == sizeof it;) {
      mark_changed(it.event == UFFD_EVENT_REMAP
                       ? HostRange{it.arg.remap.from, it.arg.remap.from + it.arg.remap.len}
                       : HostRange{it.arg.remove.start, it.arg.remove.end});
    }
    state_ = State::waiting;
  }
}

bool MappingWatch::start() {
  if (descriptor_ >= 0) return state_ != State::failed;
  const Descriptor opened(
      counts_unread_events()
          ? static_cast<int>(syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK | user_mode_only))
          : -1);
  uffdio_api api{
      .api = UFFD_API,
      .features = UFFD_FEATURE_EVENT_UNMAP | UFFD_FEATURE_EVENT_REMOVE | UFFD_FEATURE_EVENT_REMAP};
  if (!opened || ioctl(opened.get(), UFFDIO_API, &api) != 0) return false;
  // Out of the way of the numbers that the program will get. A higher one would make the kernel
  // grow the table of descriptors, which stalls a process with threads for some 20 ms.
  constexpr int high_number = 63;
  descriptor_ = fcntl(opened.get(), F_DUPFD_CLOEXEC, high_number);
  if (descriptor_ < 0) return false;

  sigset_t all{};
  sigset_t usual{};
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &usual);
  pthread_t reader{};
  const auto read = [](void* self) -> void* {
    static_cast<MappingWatch*>(self)->read_events();
    return nullptr;
  };
  if (pthread_create(&reader, nullptr, read, this) == 0) {
    pthread_setname_np(reader, "clgap-pins");
    pthread_detach(reader);
  } else {
    state_ = State::failed;
  }
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  while (state_ == State::starting) sched_yield();

  void* const page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  probe_ = pages_of(HostRange::of(page, 1));
  return state_ != State::failed && page != MAP_FAILED && enrol(probe_) && catch_up(true);
}

bool MappingWatch::watch(std::size_t slot, const HostRange& range) {
  const HostRange pages = pages_of(range);
  // To enrol a part would split the mapping, and make the program's mremap of it fail.
  const std::optional<HostRange> mappings = anonymous_mappings_of(pages);
  if (!mappings || !enrol(*mappings) || !catch_up(true)) return false;
  slots_[slot].changed = false;
  slots_[slot].begin = pages.begin;
  slots_[slot].end = pages.end;
  return true;
}

bool MappingWatch::catch_up(bool by_any_thread) {
  // An event is sent only after the change, when another thread may have the address already. The
  // kernel refuses this request, which does nothing, from before any change until its event is
  // read.
  WriteProtect nothing{.range = {probe_.begin, probe_.bytes()}};
  while (by_any_thread && ioctl(descriptor_, write_protect_request, &nothing) != 0) {
    if (errno != EAGAIN) return false;
    sched_yield();
  }
  while (state_ == State::reading) sched_yield();
  return true;
}

}  // namespace clgap::booster
