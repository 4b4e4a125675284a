// What a boosted program's calls reach.

#include "booster/booster.hpp"
#include "booster/call_reading.hpp"

namespace clgap::booster {
namespace {

template <class Value>
Value memory_info(cl_mem memory, cl_mem_info name) {
  return info<Value, Function::clGetMemObjectInfo>(memory, name);
}

void bar_unless(bool had_room, Common& common) {
  if (!had_room) common.bar(Hindrance::too_many_objects);
}

void note_memory(const Call& call, cl_mem memory, bool is_plain, Common& common) {
  const KeepErrno keep;
  constexpr cl_mem_flags known_flags = (cl_mem_flags{CL_MEM_HOST_NO_ACCESS} << 1U) - 1;
  const auto flags = memory_info<cl_mem_flags>(memory, CL_MEM_FLAGS);
  const bool is_the_hosts = (flags & CL_MEM_USE_HOST_PTR) != 0;
  const bool exposed = !is_plain || is_the_hosts || (flags & ~known_flags) != 0 ||
                       memory_info<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT) != nullptr;
  bar_unless(common.objects.set_exposed(memory, exposed), common);
  if (is_the_hosts && call.host.bytes() > 0)
    bar_unless(common.objects.add_shared(call.host), common);
}

/// A map shows the host the object that this one is a part of, too.
void note_map(cl_mem memory, const HostRange& range, Common& common) {
  const KeepErrno keep;
  bar_unless(common.objects.add_shared(range), common);
  for (; memory != nullptr; memory = memory_info<cl_mem>(memory, CL_MEM_ASSOCIATED_MEMOBJECT))
    bar_unless(common.objects.set_exposed(memory, true), common);
}

void note_queue(cl_command_queue queue, Common& common) {
  const KeepErrno keep;
  common.has_had_queue = true;
  if ((queue_info<cl_command_queue_properties>(queue, CL_QUEUE_PROPERTIES) & CL_QUEUE_ON_DEVICE) ==
      0)
    bar_unless(common.objects.add_queue(queue), common);
}

/// Calls of a function that the program got by name never come here.
void note_extension(std::string_view name, Common& common) {
  const bool only_asks =
      name.starts_with("clIcd") ||
      (name.starts_with("clGet") && name.find("Event") == std::string_view::npos);
  if (!only_asks) common.bar(Hindrance::extension);
}

cl_mem handle_at(const void* value) {
  cl_mem memory = nullptr;
  if (value != nullptr) std::memcpy(static_cast<void*>(&memory), value, sizeof(void*));
  return memory;
}

template <Function F, class Type = typename recorder::Signature<F>::Type>
struct Hook;

template <Function F, class Result, class... Parameters>
struct Hook<F, Result(Parameters...)> {
  using Arguments = std::tuple<Parameters...>;
  using enum Function;
  static constexpr wire::Traits traits = wire::entry_point(F).traits;

  static Result entry(Parameters... given) {
    Booster* const booster = Booster::running.load(recorder::acquire);
    return booster != nullptr && needs_no_more(booster->common().objects, given...)
               ? recorded<F>()(given...)
               : watched(given...);
  }

 private:
  /// Deals with the calls that libraries make around each launch.
  static bool needs_no_more(Objects& objects, Parameters... given) {
    if constexpr (F == clSetKernelArg) {
      const auto [kernel, index, bytes, value] = Arguments{given...};
      // A memory object can be set with no other size.
      return bytes != sizeof(void*) || objects.has_argument(kernel, index, handle_at(value));
    } else if constexpr (F == clReleaseCommandQueue) {
      return objects.release_shared_queue(given...);
    } else {
      return false;
    }
  }

  [[gnu::noinline]] static Result watched(Parameters... given) {
    Booster* const booster = Booster::get();
    if (booster == nullptr) return recorded<F>()(given...);
    Common& common = booster->common();
    if constexpr (is_aloof(F)) {
      if (!asks_for_references<F>(Arguments{given...})) return aloof(common, {given...});
    }
    if (const Hindrance hazard = hazard_of<F>(given...); hazard != Hindrance::none)
      common.bar(hazard);
    if constexpr (std::is_void_v<Result>) {
      recorded<F>()(given...);  // clSVMFree
    } else {
      const bool entered = booster->gate().enter();
      constexpr bool is_step =
          traits.role == wire::Role::enqueue || traits.role == wire::Role::wait;
      const Result result = entered && !booster->dozes(is_step) ? fixed(*booster, {given...})
                                                                : unchanged(common, {given...});
      booster->gate().leave(entered);
      return result;
    }
  }

  [[gnu::always_inline]] static Result aloof(Common& common, const Arguments& arguments) {
    if constexpr (F == clCreateKernelsInProgram) {
      auto [program, room, kernels, given_count] = arguments;
      cl_uint own_count = 0;
      cl_uint* const count = given_count == nullptr ? &own_count : given_count;
      const cl_int status = recorded<F>()(program, room, kernels, count);
      for (cl_uint i = 0; status == CL_SUCCESS && kernels != nullptr && i < *count; ++i)
        common.objects.add_kernel(kernels[i]);
      return status;
    } else {
      const Result result = std::apply(recorded<F>(), arguments);
      if constexpr (F == clCreateKernel) {
        if (result != nullptr) common.objects.add_kernel(result);
      } else if constexpr (F == clCloneKernel) {
        if (result != nullptr) common.objects.add_kernel(result, std::get<0>(arguments));
      } else if constexpr (F == clRetainCommandQueue) {
        if (result == CL_SUCCESS) common.objects.retain_queue(std::get<0>(arguments));
      } else if constexpr (F == clSetKernelArg) {
        const auto& [kernel, index, bytes, value] = arguments;
        if (result == CL_SUCCESS && bytes == sizeof(void*))
          common.objects.set_argument(kernel, index, handle_at(value));
      }
      return result;
    }
  }

  static void note(const Arguments& arguments, auto result, Common& common) {
    if constexpr (std::is_same_v<Result, cl_mem>) {
      bool is_plain = traits.role == wire::Role::allocate && F != clCreatePipe;
      if constexpr (name_has(F, "WithProperties"))
        is_plain = std::get<1>(arguments) == nullptr || *std::get<1>(arguments) == 0;
      if (result != nullptr) note_memory(read_call<F>(arguments), result, is_plain, common);
    } else if constexpr (std::is_same_v<Result, cl_command_queue>) {
      if (result != nullptr) note_queue(result, common);
    } else if constexpr (F == clEnqueueMapBuffer || F == clEnqueueMapImage) {
      std::size_t bytes = SIZE_MAX;
      if constexpr (F == clEnqueueMapBuffer) bytes = std::get<traits.size_at>(arguments);
      if (result != nullptr) note_map(std::get<1>(arguments), HostRange::of(result, bytes), common);
    } else if constexpr (name_has(F, "Extension")) {
      if (result != nullptr) note_extension(std::get<sizeof...(Parameters) - 1>(arguments), common);
    } else if constexpr (traits.role == wire::Role::build) {
      common.objects.forget_programs();
    }
  }

  /// Makes the call as the fixes have changed it.
  static Result make(Call& call, Arguments arguments, Common& common) {
    if constexpr (traits.role == wire::Role::wait) {
      if (call.returns_early) return CL_SUCCESS;
    } else if constexpr (F == clEnqueueWriteBuffer || F == clEnqueueReadBuffer) {
      if (call.staging != nullptr) std::get<traits.size_at + 1>(arguments) = call.staging;
      if (call.returns_early) std::get<traits.blocking_at>(arguments) = CL_FALSE;
    } else if constexpr (F == clEnqueueMapBuffer || F == clEnqueueMapImage) {
      if (call.blocking && common.late_error != CL_SUCCESS) {
        call.status = std::exchange(common.late_error, CL_SUCCESS);
        if (cl_int* const status = std::get<sizeof...(Parameters) - 1>(arguments))
          *status = call.status;
        return nullptr;
      }
    }
    return recorder::call_for_status(recorded<F>(), call.status, arguments);
  }

  [[gnu::always_inline]] static Result unchanged(Common& common, const Arguments& arguments) {
    if constexpr (F == clReleaseCommandQueue) common.objects.remove_queue(std::get<0>(arguments));
    const Result result = std::apply(recorded<F>(), arguments);
    note(arguments, result, common);
    return result;
  }

  [[gnu::noinline]] static Result fixed(Booster& booster, const Arguments& arguments) {
    Common& common = booster.common();
    Call call = read_call<F>(arguments);
    booster.before(call);
    if constexpr (F == clReleaseCommandQueue) {
      const KeepErrno keep;
      booster.let_go();
      common.objects.remove_queue(std::get<0>(arguments));
    }
    Result result = make(call, arguments, common);
    if (call.status == CL_MEM_OBJECT_ALLOCATION_FAILURE && booster.gate().is_shut()) {
      // Pins, and buffers that commands still hold, may be what took the room.
      common.bar(Hindrance::driver_error);
      booster.let_go();
      call.staging = nullptr;
      call.returns_early = false;
      result = make(call, arguments, common);
    }
    note(arguments, result, common);
    booster.after(call);
    if constexpr (std::is_same_v<Result, cl_int>) result = call.status;
    return result;
  }
};

}  // namespace
}  // namespace clgap::booster

extern "C" [[gnu::visibility("default")]] void* clgap_booster_hook(
    const clgap::wire::RecorderServices* recorder, clgap::wire::Function function) {
  using namespace clgap::booster;
  if (services != recorder) {
    for (std::size_t i = 0; i < clgap::wire::entry_points.size(); ++i)
      recorders_hooks.set(static_cast<Function>(i), recorder->hook(static_cast<Function>(i)));
    services = recorder;
  }
  switch (function) {
#define CLGAP_CORE(name, parameters, version, traits) \
  case Function::name: return reinterpret_cast<void*>(&Hook<Function::name>::entry);
#define CLGAP_EXTENSION(name, traits)
#include "wire/entry_points.def"
    default: return recorder->hook(function);
  }
}
