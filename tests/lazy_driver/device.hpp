#pragma once

#include <CL/cl_icd.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "held_pages.hpp"

// A real ICD that moves real bytes, as late as OpenCL allows: a command takes effect only when
// something waits for it. Host memory is its own, as on a CPU, and is pinned as on NVIDIA's GPUs.
// Its times pass on the fake clock, where that is loaded.
//
// LAZY_OPENCL may hold "holds-back": the device's time then starts only at a flush or a wait.
// With "nvidia", it says that it is that driver, on a card with memory of its own, and takes the
// bytes of a small write at once unless they are pinned.
namespace lazy {

inline bool is_scripted(std::string_view word) {
  static const char* const script = std::getenv("LAZY_OPENCL");
  return script != nullptr && script == word;
}

inline constexpr std::int64_t enqueue_ns = 2000;
inline constexpr std::int64_t wake_ns = 20'000;  // after each wait
inline constexpr std::size_t pageable_bytes_per_ns = 1;
inline constexpr std::size_t pinned_bytes_per_ns = 8;
inline constexpr std::int64_t pinning_ns = 100'000;

const cl_icd_dispatch& dispatch_table();
void add_command_calls(cl_icd_dispatch& table);

/// What a program has made the driver do. It can ask with clGetDeviceInfo.
struct Tally {
  static constexpr cl_device_info query = 0x7fff0002;

  std::uint64_t waits = 0;
  std::uint64_t pinned_copies = 0;
  std::uint64_t most_pending = 0;
  std::uint64_t live_objects = 0;
};

/// All calls take turns.
std::unique_lock<std::recursive_mutex> take_turn();
Tally& tally();
void spin(std::int64_t length_ns);

struct Object {
  const cl_icd_dispatch* dispatch = &dispatch_table();
  cl_uint references = 1;
};

template <class Kind>
Kind* create(Kind object, cl_int* status = nullptr) {
  const auto turn = take_turn();
  if (status != nullptr) *status = CL_SUCCESS;
  ++tally().live_objects;
  return new Kind(std::move(object));
}

template <class Kind>
cl_int retain(Kind* object) {
  const auto turn = take_turn();
  ++object->references;
  return CL_SUCCESS;
}

template <class Kind>
cl_int release(Kind* object) {
  const auto turn = take_turn();
  if (--object->references > 0) return CL_SUCCESS;
  --tally().live_objects;
  delete object;
  return CL_SUCCESS;
}

/// A reference that the driver itself holds.
template <class Kind>
std::shared_ptr<Kind> hold(Kind* object) {
  retain(object);
  return {object, release<Kind>};
}

/// A command, or a user event.
struct Work {
  std::function<void()> effect;
  std::vector<std::shared_ptr<Work>> after;
  std::vector<std::function<void()>> callbacks;
  std::int64_t length_ns = 0;
  std::int64_t end_ns = -1;  // once it is submitted
  cl_int status = CL_QUEUED;
  bool is_user_event = false;
  bool fails = false;
};

struct Storage {
  std::vector<unsigned char> own;
  Bytes bytes;
  std::shared_ptr<HeldPages> pages;  // of the program's memory, from its first map on
  bool is_mapped = false;
  std::shared_ptr<void> destructor_callback;
};

std::vector<std::weak_ptr<Storage>>& mapped_storage();
bool overlap(Bytes one, Bytes other);
void require_unpinned(Bytes range);

/// Returns the command's status, or that of the wait for it.
cl_int enqueue(cl_command_queue queue, Work work, std::span<const cl_event> after, cl_event* event,
               bool blocking = false);
cl_int flush(cl_command_queue queue);
cl_int finish(cl_command_queue queue);
cl_int wait_for_events(cl_uint count, const cl_event* events);

}  // namespace lazy

struct _cl_platform_id : lazy::Object {};
struct _cl_device_id : lazy::Object {};
struct _cl_context : lazy::Object {};

struct _cl_command_queue : lazy::Object {
  std::shared_ptr<_cl_context> context;
  cl_command_queue_properties properties = 0;
  std::deque<std::shared_ptr<lazy::Work>> pending;
  std::int64_t free_ns = 0;
};

struct _cl_mem : lazy::Object {
  std::shared_ptr<_cl_context> context;
  cl_mem_flags flags = 0;
  std::shared_ptr<lazy::Storage> storage;
  lazy::Bytes bytes;
  std::shared_ptr<_cl_mem> parent;
};

struct _cl_program : lazy::Object {
  std::string source;
};

struct _cl_kernel : lazy::Object {
  std::shared_ptr<_cl_program> program;
  std::string name;
  std::map<cl_uint, std::uint64_t> arguments;
  unsigned char* shared_memory = nullptr;  // in place of the first
};

struct _cl_event : lazy::Object {
  cl_command_queue queue = nullptr;
  std::shared_ptr<lazy::Work> work;
};
