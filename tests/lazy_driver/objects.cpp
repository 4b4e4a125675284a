#include <algorithm>
#include <bit>
#include <cstring>
#include <string_view>

#include "device.hpp"

namespace lazy {
namespace {

_cl_platform_id* the_platform() {
  static _cl_platform_id platform;
  return &platform;
}

_cl_device_id* the_device() {
  static _cl_device_id device;
  return &device;
}

/// Answers a clGet*Info call.
struct Answer {
  std::size_t room;
  void* place;
  std::size_t* size;

  [[nodiscard]] cl_int with(std::span<const std::byte> bytes) const {
    if (place != nullptr && room < bytes.size()) return CL_INVALID_VALUE;
    if (place != nullptr) std::ranges::copy(bytes, static_cast<std::byte*>(place));
    if (size != nullptr) *size = bytes.size();
    return CL_SUCCESS;
  }
  [[nodiscard]] cl_int text(const std::string& it) const {
    return with(std::as_bytes(std::span(it.c_str(), it.size() + 1)));
  }
  template <class Value>
  [[nodiscard]] cl_int of(Value it) const {
    return with(std::as_bytes(std::span(&it, 1)));
  }
};

cl_int answer(cl_platform_id /*platform*/, cl_uint name, const Answer& to) {
  if (name == CL_PLATFORM_EXTENSIONS) return to.text("cl_khr_icd");
  if (name == CL_PLATFORM_NAME && is_scripted("nvidia")) return to.text("NVIDIA CUDA");
  return to.text(name == CL_PLATFORM_VERSION ? "OpenCL 2.0 lazy" : "Lazy");
}

cl_int answer(cl_device_id /*device*/, cl_uint name, const Answer& to) {
  switch (name) {
    case CL_DEVICE_NAME: return to.text("Lazy");
    case CL_DEVICE_PLATFORM: return to.of(the_platform());
    case CL_DEVICE_TYPE: return to.of<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_GLOBAL_MEM_SIZE: return to.of(cl_ulong{1} << 30U);
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return to.of<cl_bool>(is_scripted("nvidia") ? 0 : 1);
    case CL_DEVICE_SVM_CAPABILITIES:
      return to.of<cl_device_svm_capabilities>(CL_DEVICE_SVM_FINE_GRAIN_BUFFER);
    case Tally::query: return to.of(tally());
    default: return CL_INVALID_VALUE;
  }
}

cl_int answer(cl_context /*context*/, cl_uint /*name*/, const Answer& /*to*/) {
  return CL_INVALID_VALUE;
}

cl_int answer(cl_command_queue queue, cl_uint name, const Answer& to) {
  switch (name) {
    case CL_QUEUE_CONTEXT: return to.of(queue->context.get());
    case CL_QUEUE_DEVICE: return to.of(the_device());
    case CL_QUEUE_PROPERTIES: return to.of(queue->properties);
    case CL_QUEUE_REFERENCE_COUNT: return to.of(queue->references);
    default: return CL_INVALID_VALUE;
  }
}

cl_int answer(cl_mem memory, cl_uint name, const Answer& to) {
  switch (name) {
    case CL_MEM_FLAGS: return to.of(memory->flags);
    case CL_MEM_SIZE: return to.of(memory->bytes.size());
    case CL_MEM_ASSOCIATED_MEMOBJECT: return to.of(memory->parent.get());
    case CL_MEM_REFERENCE_COUNT: return to.of(memory->references);
    default: return CL_INVALID_VALUE;
  }
}

cl_int answer(cl_program program, cl_uint name, const Answer& to) {
  if (name == CL_PROGRAM_DEVICES) return to.of(the_device());
  return name == CL_PROGRAM_SOURCE ? to.text(program->source) : CL_INVALID_VALUE;
}

cl_int answer(cl_kernel kernel, cl_uint name, const Answer& to) {
  if (name == CL_KERNEL_PROGRAM) return to.of(kernel->program.get());
  return name == CL_KERNEL_FUNCTION_NAME ? to.text(kernel->name) : CL_INVALID_VALUE;
}

cl_int answer(cl_event event, cl_uint name, const Answer& to) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return to.of(event->queue);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return to.of(event->work->status);
    case CL_EVENT_REFERENCE_COUNT: return to.of(event->references);
    default: return CL_INVALID_VALUE;
  }
}

template <class Handle>
cl_int get_info(Handle object, cl_uint name, std::size_t room, void* place, std::size_t* size) {
  const auto turn = take_turn();
  return answer(object, name, {room, place, size});
}

template <class Handle>
cl_int list_one(Handle only, Handle* list, cl_uint* count) {
  if (list != nullptr) *list = only;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int list_platforms(cl_uint /*room*/, cl_platform_id* list, cl_uint* count) {
  return list_one(the_platform(), list, count);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host,
                     cl_int* status) {
  const auto storage = std::make_shared<Storage>();
  storage->bytes = {static_cast<unsigned char*>(host), host == nullptr ? 0 : size};
  if ((flags & CL_MEM_USE_HOST_PTR) == 0) {
    storage->own.assign(storage->bytes.begin(), storage->bytes.end());
    storage->own.resize(size);
    storage->bytes = storage->own;
  }
  if ((flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
    const auto turn = take_turn();
    require_unpinned(storage->bytes);
  }
  return create(_cl_mem{{}, hold(context), flags, storage, storage->bytes}, status);
}

/// An extension that shows a buffer's first word at once.
cl_uint peek(cl_mem buffer) {
  const auto turn = take_turn();
  return *reinterpret_cast<cl_uint*>(buffer->bytes.data());
}

void* extension(const char* text) {
  const std::string_view name = text;
  if (name == "clIcdGetPlatformIDsKHR") return std::bit_cast<void*>(&list_platforms);
  if (name == "clGetPlatformInfo") return std::bit_cast<void*>(&get_info<cl_platform_id>);
  return name == "clPeekBufferLAZY" ? std::bit_cast<void*>(&peek) : nullptr;
}

void add_makers(cl_icd_dispatch& table) {
  table.clCreateContext = [](auto, auto, auto, auto, auto, auto status) {
    return create(_cl_context{}, status);
  };
  table.clCreateCommandQueue = [](auto context, auto, auto properties, auto status) {
    return create(_cl_command_queue{{}, hold(context), properties}, status);
  };
  table.clCreateBuffer = create_buffer;
  table.clCreateSubBuffer = [](auto parent, auto flags, auto, auto where, auto status) {
    const auto [origin, size] = *static_cast<const cl_buffer_region*>(where);
    return create(_cl_mem{{},
                          parent->context,
                          flags,
                          parent->storage,
                          parent->bytes.subspan(origin, size),
                          hold(parent)},
                  status);
  };
  table.clSetMemObjectDestructorCallback = [](auto memory, auto callback, auto data) -> cl_int {
    memory->storage->destructor_callback = {data, [=](void* given) { callback(memory, given); }};
    return CL_SUCCESS;
  };
  table.clSVMAlloc = [](auto, auto, auto size, auto) { return std::calloc(size, 1); };
  table.clSVMFree = [](auto, auto memory) { std::free(memory); };
  table.clCreateProgramWithSource = [](auto, auto, auto texts, auto, auto status) {
    return create(_cl_program{{}, texts[0]}, status);
  };
  table.clBuildProgram = [](auto...) -> cl_int { return CL_SUCCESS; };
  table.clCreateKernel = [](auto program, auto name, auto status) {
    return create(_cl_kernel{{}, hold(program), name}, status);
  };
  table.clSetKernelArg = [](auto kernel, auto index, auto size, auto value) -> cl_int {
    std::memcpy(&(kernel->arguments[index] = 0), value, size);
    return CL_SUCCESS;
  };
  table.clSetKernelArgSVMPointer = [](auto kernel, auto index, auto memory) -> cl_int {
    kernel->arguments.erase(index);
    kernel->shared_memory = std::bit_cast<unsigned char*>(memory);
    return CL_SUCCESS;
  };
}

}  // namespace

const cl_icd_dispatch& dispatch_table() {
  static const cl_icd_dispatch calls = [] {
    cl_icd_dispatch table{};
    table.clGetDeviceIDs = [](auto, auto, auto, auto list, auto count) {
      return list_one(the_device(), list, count);
    };
    table.clGetExtensionFunctionAddressForPlatform = [](auto, auto name) {
      return extension(name);
    };
    table.clGetPlatformInfo = get_info;
    table.clGetDeviceInfo = get_info;
    table.clGetContextInfo = get_info;
    table.clGetCommandQueueInfo = get_info;
    table.clGetMemObjectInfo = get_info;
    table.clGetProgramInfo = get_info;
    table.clGetKernelInfo = get_info;
    table.clGetEventInfo = get_info;
    table.clGetEventProfilingInfo = [](auto...) -> cl_int {
      return CL_PROFILING_INFO_NOT_AVAILABLE;
    };
    table.clGetKernelWorkGroupInfo = [](auto...) -> cl_int { return CL_INVALID_VALUE; };
    table.clGetProgramBuildInfo = [](auto, auto, auto, auto room, auto place, auto size) {
      return Answer{room, place, size}.text("");
    };
    table.clRetainContext = retain;
    table.clRetainCommandQueue = retain;
    table.clRetainMemObject = retain;
    table.clRetainEvent = retain;
    table.clReleaseContext = release;
    table.clReleaseMemObject = release;
    table.clReleaseProgram = release;
    table.clReleaseKernel = release;
    table.clReleaseEvent = release;
    table.clReleaseCommandQueue = release;
    add_makers(table);
    add_command_calls(table);
    return table;
  }();
  return calls;
}

}  // namespace lazy

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(
    const char* func_name) {
  return lazy::extension(func_name);
}
