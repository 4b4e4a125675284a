#include "collect/shared_mapping.hpp"

#include <sys/mman.h>

#include <csignal>
#include <vector>

#include "base/error.hpp"
#include "base/files.hpp"

namespace clgap {
namespace {

/// The signal comes on the thread that touched the page, and never while that changes this list.
std::vector<SharedMapping*>& own_mappings() {
  static thread_local std::vector<SharedMapping*> mappings;
  return mappings;
}

}  // namespace

bool SharedMapping::replace_at(const void* address) {
  for (SharedMapping* it : own_mappings()) {
    const std::span<std::byte> range = it->bytes_;
    if (address < range.data() || address >= range.data() + range.size()) continue;
    it->broken_ = true;
    return mmap(range.data(), range.size(), PROT_READ | PROT_WRITE,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED;
  }
  return false;
}

SharedMapping::SharedMapping(const Descriptor& file, std::size_t bytes) {
  struct sigaction action{};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int number, siginfo_t* info, void* /*context*/) {
    if (replace_at(info->si_addr)) return;
    static_cast<void>(std::signal(number, SIG_DFL));
    static_cast<void>(std::raise(number));
  };
  sigaction(SIGBUS, &action, nullptr);

  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) throw InputError(errno_text());
  madvise(memory, bytes, MADV_DONTFORK);
  bytes_ = {static_cast<std::byte*>(memory), bytes};
  own_mappings().push_back(this);
}

SharedMapping::~SharedMapping() {
  std::erase(own_mappings(), this);
  munmap(bytes_.data(), bytes_.size());
}

void SharedMapping::drop_pages(std::size_t offset) const {
  madvise(bytes_.data() + offset, bytes_.size() - offset, MADV_DONTNEED);
}

}  // namespace clgap
