// The lifetimes of memory, kernels and contexts.

#include "recorder/special_hooks.hpp"

namespace clgap::recorder {
namespace {

/// Written before the driver frees the object, as another thread may get its handle right after.
void record_release(Thread& thread, Function function, const void* object) {
  const Stamp now = thread.writer.now();
  thread.writer.write(
      wire::ObjectRecord{{.flags = wire::ObjectRecord::no_call, .function = function, .stamp = now},
                         now,
                         number_of(object)});
}

}  // namespace

std::uint64_t size_of_memory(cl_mem memory) {
  const KeepErrno keep;
  std::size_t size = 0;
  CLGAP_NEXT(clGetMemObjectInfo)(memory, CL_MEM_SIZE, sizeof size, &size, nullptr);
  return size;
}

void record_svm_frees(Thread& thread, std::span<void* const> pointers) {
  for (const void* pointer : pointers) record_release(thread, Function::clSVMFree, pointer);
}

cl_int on_clRetainMemObject(Thread& thread, cl_mem memory) {
  TimedCall call(thread, Function::clRetainMemObject);
  call.status = CLGAP_NEXT(clRetainMemObject)(memory);
  call.record(wire::ObjectRecord{.object = number_of(memory)});
  return call.status;
}

cl_int on_clReleaseMemObject(Thread& thread, cl_mem memory) {
  record_release(thread, Function::clReleaseMemObject, memory);
  return Hook<Function::clReleaseMemObject>::recorded(thread, memory);
}

void on_clSVMFree(Thread& thread, cl_context context, void* pointer) {
  record_release(thread, Function::clSVMFree, pointer);
  Hook<Function::clSVMFree>::recorded(thread, context, pointer);
}

cl_int on_clReleaseKernel(Thread& thread, cl_kernel kernel) {
  thread.process->names.forget(kernel);
  return Hook<Function::clReleaseKernel>::recorded(thread, kernel);
}

cl_int on_clReleaseContext(Thread& thread, cl_context context) {
  thread.process->harvester.harvest_all(thread.writer);
  return Hook<Function::clReleaseContext>::recorded(thread, context);
}

cl_int on_clSetContextDestructorCallback(Thread& thread, cl_context context,
                                         void (*callback)(cl_context, void*), void* data) {
  thread.process->harvester.let_go_of_released_queues(thread.writer);
  return Hook<Function::clSetContextDestructorCallback>::recorded(thread, context, callback, data);
}

cl_int on_clGetContextInfo(Thread& thread, cl_context context, cl_context_info name,
                           std::size_t room, void* value, std::size_t* size) {
  if (name == CL_CONTEXT_REFERENCE_COUNT) thread.process->harvester.harvest_all(thread.writer);
  return Hook<Function::clGetContextInfo>::recorded(thread, context, name, room, value, size);
}

}  // namespace clgap::recorder
