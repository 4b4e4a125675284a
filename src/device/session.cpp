#include "device/session.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "base/opencl_status.hpp"
#include "base/text.hpp"

namespace clgap {

std::string describe(const cl::Error& error) {
  return fmt::format("{} failed with {}", error.what(), describe_status(error.err()));
}

Session::Session(Device device) : device_(std::move(device)) {
  const HostTime begin = host_now();
  context_ = cl::Context(device_.handle);
  context_time_ = host_now() - begin;
}

cl::CommandQueue Session::make_queue() const { return {context_, device()}; }

cl::CommandQueue Session::make_profiling_queue() const {
  try {
    return {context_, device(), CL_QUEUE_PROFILING_ENABLE};
  } catch (const cl::Error&) {
    return make_queue();
  }
}

cl::Buffer Session::make_buffer(std::uint64_t bytes) const {
  return {context_, CL_MEM_READ_WRITE, bytes};
}

cl::Program Session::build(const std::string& source, const std::string& options,
                           std::string_view label) const {
  cl::Program program(context_, source);
  try {
    program.build({device()}, options.c_str());
  } catch (const cl::Error& error) {
    if (error.err() != CL_BUILD_PROGRAM_FAILURE && error.err() != CL_INVALID_BUILD_OPTIONS) throw;
    std::string log;
    const std::string raw = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device());
    for (const std::string& line : split(trimmed(raw), '\n')) {
      log += "\n  " + printable(line);
    }
    throw InputError(fmt::format(
        "{} does not compile{} on {}. The build log:{}", label,
        error.err() == CL_INVALID_BUILD_OPTIONS ? " with the options " + in_quotes(options) : "",
        printable(info().name), log));
  }
  return program;
}

}  // namespace clgap
