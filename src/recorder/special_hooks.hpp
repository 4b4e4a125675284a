#pragma once

#include <type_traits>

#include "recorder/hooks.hpp"

// The functions that need more than their traits say. Each has the parameters of the OpenCL
// function, after the calling thread.
namespace clgap::recorder {

/// `special<F>` is the function that records F, or null if the general hook does.
template <Function F>
inline constexpr std::nullptr_t special = nullptr;

#define CLGAP_SPECIAL(name)                           \
  decltype(Hook<Function::name>::recorded) on_##name; \
  template <>                                         \
  inline constexpr auto special<Function::name> = on_##name

// queue_hooks.cpp
CLGAP_SPECIAL(clCreateCommandQueue);
CLGAP_SPECIAL(clCreateCommandQueueWithProperties);
CLGAP_SPECIAL(clGetCommandQueueInfo);
CLGAP_SPECIAL(clSetCommandQueueProperty);
CLGAP_SPECIAL(clRetainCommandQueue);
CLGAP_SPECIAL(clReleaseCommandQueue);
CLGAP_SPECIAL(clFinish);

// event_hooks.cpp
CLGAP_SPECIAL(clWaitForEvents);
CLGAP_SPECIAL(clGetEventInfo);
CLGAP_SPECIAL(clGetEventProfilingInfo);
CLGAP_SPECIAL(clCreateUserEvent);
CLGAP_SPECIAL(clSetUserEventStatus);

// object_hooks.cpp
CLGAP_SPECIAL(clRetainMemObject);
CLGAP_SPECIAL(clReleaseMemObject);
CLGAP_SPECIAL(clSVMFree);
CLGAP_SPECIAL(clReleaseKernel);
CLGAP_SPECIAL(clReleaseContext);
CLGAP_SPECIAL(clGetContextInfo);
CLGAP_SPECIAL(clSetContextDestructorCallback);

// extensions.cpp
CLGAP_SPECIAL(clGetExtensionFunctionAddress);
CLGAP_SPECIAL(clGetExtensionFunctionAddressForPlatform);
CLGAP_SPECIAL(clCreateCommandBufferKHR);

#undef CLGAP_SPECIAL

}  // namespace clgap::recorder
