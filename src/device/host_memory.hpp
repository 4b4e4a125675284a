#pragma once

#include <CL/opencl.hpp>
#include <cstddef>
#include <span>
#include <vector>

#include "device/memory_kind.hpp"
#include "device/session.hpp"

namespace clgap {

/// Host memory for transfers, with every page touched. Pinned memory is a mapped
/// CL_MEM_ALLOC_HOST_PTR buffer: the only way that core OpenCL offers to ask for it.
class HostMemory {
 public:
  HostMemory(const Session& session, MemoryKind kind, std::size_t size);
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  HostMemory(HostMemory&&) = delete;
  HostMemory& operator=(HostMemory&&) = delete;
  ~HostMemory();

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::vector<std::byte> pageable_;
  cl::CommandQueue queue_;
  cl::Buffer pinned_;
  std::span<std::byte> bytes_;
};

}  // namespace clgap
