#include "device/host_memory.hpp"

#include <algorithm>

namespace clgap {

HostMemory::HostMemory(const Session& session, MemoryKind kind, std::size_t size) {
  if (kind == MemoryKind::pageable || size == 0) {
    pageable_.resize(size);
    bytes_ = pageable_;
    return;
  }
  queue_ = session.make_queue();
  pinned_ = cl::Buffer(session.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size);
  void* mapped = queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
  bytes_ = {static_cast<std::byte*>(mapped), size};
  std::ranges::fill(bytes_, std::byte{});
}

HostMemory::~HostMemory() {
  if (pinned_() == nullptr) return;
  // The C calls, because these fail after a device is lost and nothing may throw here.
  clEnqueueUnmapMemObject(queue_(), pinned_(), bytes_.data(), 0, nullptr, nullptr);
  clFinish(queue_());
}

}  // namespace clgap
