#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>

#include "bench/cycle_config.hpp"
#include "device/session.hpp"

namespace clgap {

/// Builds the kernels of a cycle's `source` steps, each file once, and holds them against the
/// config. A mismatch is an InputError that names the step.
class UserKernels {
 public:
  UserKernels(const Session& session, const CycleConfig& config)
      : session_(&session), config_(&config) {}

  /// Builds the step's file and checks its arguments and sizes.
  void check(const Step& step);

  /// `buffers` are the config's, in its order.
  cl::Kernel make(const Step& step, std::span<const cl::Buffer> buffers);

  /// Builds it at the first call.
  const cl::Program& program_for(const Step& step);

 private:
  const Session* session_;
  const CycleConfig* config_;
  std::map<std::pair<std::filesystem::path, std::string>, cl::Program> programs_;
};

}  // namespace clgap
