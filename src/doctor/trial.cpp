#include "doctor/trial.hpp"

#include "base/error.hpp"
#include "clgap/mark.hpp"
#include "device/session.hpp"

namespace clgap::doctor {

void run_trial(std::string_view device) {
  const Catalog catalog;
  const Session session(catalog.choose(device));
  const cl::CommandQueue queue = session.make_queue();
  const cl::Buffer buffer = session.make_buffer(sizeof(cl_uint));
  cl::Kernel kernel(
      session.build("kernel void add_one(global uint* it) { ++*it; }", "", "the trial"), "add_one");
  kernel.setArg(0, buffer);
  for (cl_uint value = 0; value < trial_iterations; ++value) {
    cl_uint result = 0;
    queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, sizeof value, &value);
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(1));
    queue.enqueueReadBuffer(buffer, CL_TRUE, 0, sizeof result, &result);
    const ScopedPhase phase("check");
    if (result != value + 1) throw DriverError("the device computed a wrong result.");
  }
}

}  // namespace clgap::doctor
