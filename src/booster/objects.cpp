#include "booster/objects.hpp"

#include "booster/printing.hpp"

namespace clgap::booster {
namespace {

/// A kernel lies in one of so many slots in a row.
constexpr std::size_t kernel_slots = 8;

std::size_t home_of(const void* handle) { return recorder::scatter(handle) >> 40U; }

}  // namespace

bool Objects::add_queue(cl_command_queue queue) {
  const Mutex::Lock lock(mutex_);
  auto* const free = std::ranges::find_if(queues_, [](const Queue& it) { return !it.handle; });
  if (free == queues_.end()) return false;
  free->references = 1;
  free->handle = queue;
  if (free == queues_.begin() + queue_places_) ++queue_places_;
  return true;
}

void Objects::remove_queue(cl_command_queue queue) {
  const Mutex::Lock lock(mutex_);
  if (Queue* known = find_queue(queue)) known->handle = nullptr;
}

std::span<const cl_command_queue> Objects::queues(Queues& room) {
  const Mutex::Lock lock(mutex_);
  std::size_t count = 0;
  for (const Queue& it : std::span(queues_).first(queue_places_)) {
    if (it.handle != nullptr) room[count++] = it.handle;
  }
  return {room.data(), count};
}

/// Its own, or else an empty one.
Objects::Memory& Objects::slot_of(cl_mem memory) {
  for (std::size_t at = home_of(memory);; ++at) {
    Memory& slot = memory_[at % memory_.size()];
    if (slot.handle == memory || slot.handle == nullptr) return slot;
  }
}

bool Objects::set_exposed(cl_mem memory, bool exposed) {
  const Mutex::Lock lock(mutex_);
  Memory& slot = slot_of(memory);
  if (slot.handle == nullptr) {
    if (!exposed) return true;
    if (memory_count_ == memory_.size() / 2) return false;
    ++memory_count_;
  }
  slot = {memory, exposed};
  return true;
}

bool Objects::is_exposed(cl_mem memory) {
  const Mutex::Lock lock(mutex_);
  return slot_of(memory).exposed;
}

bool Objects::add_shared(const HostRange& range) {
  const Mutex::Lock lock(mutex_);
  for (HostRange& known : std::span(shared_).first(shared_count_)) {
    if (!known.overlaps(range)) continue;
    known = {std::min(known.begin, range.begin), std::max(known.end, range.end)};
    return true;
  }
  if (shared_count_ == shared_.size()) return false;
  shared_[shared_count_++] = range;
  return true;
}

bool Objects::is_shared(const HostRange& range) {
  const Mutex::Lock lock(mutex_);
  return std::ranges::any_of(std::span(shared_).first(shared_count_),
                             [&](const HostRange& it) { return it.overlaps(range); });
}

Objects::Kernel* Objects::find_kernel(cl_kernel kernel) {
  for (std::size_t i = 0; i < kernel_slots && kernel != nullptr; ++i) {
    Kernel& slot = kernels_[(home_of(kernel) + i) % kernels_.size()];
    if (slot.handle == kernel) return &slot;
  }
  return nullptr;
}

Objects::Kernel& Objects::new_kernel(cl_kernel kernel) {
  const auto slot = [&](std::size_t i) {
    return &kernels_[(home_of(kernel) + i) % kernels_.size()];
  };
  Kernel* place = find_kernel(kernel);
  for (std::size_t i = 0; i < kernel_slots && place == nullptr; ++i) {
    if (slot(i)->handle == nullptr) place = slot(i);
  }
  if (place == nullptr) place = slot(evictions_++ % kernel_slots);
  return *place = {.handle = kernel};
}

void Objects::add_kernel(cl_kernel kernel, cl_kernel model) {
  const Mutex::Lock lock(mutex_);
  ++kernels_made_;
  Kernel& added = new_kernel(kernel);
  added.has_all_arguments = model == nullptr;
  if (const Kernel* known = find_kernel(model)) {
    added = *known;
    added.handle = kernel;
  }
}

void Objects::set_argument(cl_kernel kernel, cl_uint index, cl_mem value) {
  last_setting(kernel, index).store(setting(kernel, index, value), recorder::relaxed);
  const Mutex::Lock lock(mutex_);
  Kernel* const known = find_kernel(kernel);
  if (known == nullptr) return;
  if (index < known->arguments.size()) {
    known->arguments[index] = value;
    known->argument_count = std::max(known->argument_count, index + 1);
  } else if (value != nullptr) {
    known->has_all_arguments = false;
  }
}

void Objects::forget_programs() {
  const Mutex::Lock lock(mutex_);
  programs_ = {};
  ++builds_;
}

std::uint64_t Objects::identity_of(cl_kernel kernel) {
  {
    const Mutex::Lock lock(mutex_);
    const Kernel* const known = find_kernel(kernel);
    if (known != nullptr && known->identity != 0) return known->identity;
  }
  const auto name = info<std::array<char, 256>, Function::clGetKernelInfo>(
      kernel, cl_uint{CL_KERNEL_FUNCTION_NAME});
  const std::uint64_t identity = hash_of(name.data());
  const Mutex::Lock lock(mutex_);
  if (Kernel* const known = find_kernel(kernel)) known->identity = identity;
  return identity;
}

Hindrance Objects::printing_of_kernel(cl_kernel kernel) {
  auto* const program =
      info<cl_program, Function::clGetKernelInfo>(kernel, cl_uint{CL_KERNEL_PROGRAM});
  if (program == nullptr) return Hindrance::may_print;
  Program& slot = programs_[home_of(program) % programs_.size()];
  std::uint64_t builds = 0;
  {
    const Mutex::Lock lock(mutex_);
    if (slot.handle == program) return slot.printing;
    builds = builds_;
  }
  const Hindrance printing = printing_of(program);
  const Mutex::Lock lock(mutex_);
  if (builds == builds_) slot = {program, printing};
  return printing;
}

Hindrance Objects::effect_of(cl_kernel kernel) {
  {
    const Mutex::Lock lock(mutex_);
    const Kernel* const known = find_kernel(kernel);
    if (known == nullptr || !known->has_all_arguments) return Hindrance::too_many_objects;
    for (cl_mem argument : std::span(known->arguments).first(known->argument_count)) {
      if (slot_of(argument).exposed) return Hindrance::host_memory;
    }
    if (known->knows_printing) return known->printing;
  }
  const Hindrance printing = printing_of_kernel(kernel);
  const Mutex::Lock lock(mutex_);
  if (Kernel* const known = find_kernel(kernel)) {
    known->knows_printing = true;
    known->printing = printing;
  }
  return printing;
}

}  // namespace clgap::booster
