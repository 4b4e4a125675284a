// The stand-in loader: every function that a real loader exports.

#include <dlfcn.h>

#include <tuple>

#include "recorder/call_shape.hpp"
#include "recorder/loader_search.hpp"
#include "recorder/routing.hpp"

namespace clgap::recorder {
namespace {

/// What a program gets on a machine without a loader, or from one that lacks the function.
template <Function F, class Result, class... Parameters>
Result refuse([[maybe_unused]] Parameters... arguments) {
  if constexpr (F == Function::clGetPlatformIDs) {
    if (cl_uint* count = std::get<2>(std::tie(arguments...))) *count = 0;
    return CL_PLATFORM_NOT_FOUND_KHR;
  } else if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else {
    constexpr std::size_t status_at = status_position<Result, Parameters...>();
    if constexpr (status_at != wire::Traits::absent) {
      if (cl_int* status = std::get<status_at>(std::tie(arguments...)))
        *status = CL_INVALID_OPERATION;
    }
    return Result();
  }
}

template <Function F, class... Parameters>
[[gnu::always_inline]] inline auto forward(Parameters... arguments) {
  auto function = front_calls.get<F>();
  if (function == nullptr) [[unlikely]] {
    open_front(__builtin_return_address(0));
    function = front_calls.get<F>();
    if (function == nullptr) function = refuse<F, decltype(function(arguments...)), Parameters...>;
  }
  return function(arguments...);
}

}  // namespace
}  // namespace clgap::recorder

/// OpenCL 3.1's one new function, which older headers lack. It is forwarded without a record.
extern "C" [[gnu::visibility("default")]] cl_int clGetKernelSuggestedLocalWorkSize(
    cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
    const std::size_t* global_size, std::size_t* local_size) {
  using namespace clgap::recorder;
  static constinit std::atomic<void*> real = nullptr;
  if (real.load(acquire) == nullptr) {
    const KeepErrno keep;
    if (void* loader = open_real_loader(__builtin_return_address(0)))
      real.store(dlsym(loader, "clGetKernelSuggestedLocalWorkSize"), release);
    dlerror();
  }
  const auto function =
      reinterpret_cast<decltype(&clGetKernelSuggestedLocalWorkSize)>(real.load(acquire));
  return function == nullptr ? CL_INVALID_OPERATION
                             : function(queue, kernel, dimensions, offset, global_size, local_size);
}

// NOLINTBEGIN(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
#define CLGAP_EACH_0(item, name)
#define CLGAP_EACH_1(item, name) item(name, 0)
#define CLGAP_EACH_2(item, name) CLGAP_EACH_1(item, name), item(name, 1)
#define CLGAP_EACH_3(item, name) CLGAP_EACH_2(item, name), item(name, 2)
#define CLGAP_EACH_4(item, name) CLGAP_EACH_3(item, name), item(name, 3)
#define CLGAP_EACH_5(item, name) CLGAP_EACH_4(item, name), item(name, 4)
#define CLGAP_EACH_6(item, name) CLGAP_EACH_5(item, name), item(name, 5)
#define CLGAP_EACH_7(item, name) CLGAP_EACH_6(item, name), item(name, 6)
#define CLGAP_EACH_8(item, name) CLGAP_EACH_7(item, name), item(name, 7)
#define CLGAP_EACH_9(item, name) CLGAP_EACH_8(item, name), item(name, 8)
#define CLGAP_EACH_10(item, name) CLGAP_EACH_9(item, name), item(name, 9)
#define CLGAP_EACH_11(item, name) CLGAP_EACH_10(item, name), item(name, 10)
#define CLGAP_EACH_12(item, name) CLGAP_EACH_11(item, name), item(name, 11)
#define CLGAP_EACH_13(item, name) CLGAP_EACH_12(item, name), item(name, 12)
#define CLGAP_EACH_14(item, name) CLGAP_EACH_13(item, name), item(name, 13)

#define CLGAP_PARAMETER(name, index) \
  clgap::recorder::Shape<decltype(name)>::Parameter<index> p##index
#define CLGAP_ARGUMENT(name, index) p##index

#define CLGAP_CORE(name, parameters, version, traits)                                            \
  extern "C" [[gnu::visibility("default")]] clgap::recorder::Shape<decltype(name)>::Result name( \
      CLGAP_EACH_##parameters(CLGAP_PARAMETER, name)) {                                          \
    return clgap::recorder::forward<clgap::wire::Function::name>(                                \
        CLGAP_EACH_##parameters(CLGAP_ARGUMENT, name));                                          \
  }
#define CLGAP_EXTENSION(name, traits)
#include "wire/entry_points.def"
// NOLINTEND(bugprone-macro-parentheses, readability-inconsistent-declaration-parameter-name)
