#pragma once

#include <memory>
#include <set>
#include <string>

#include "device/session.hpp"
#include "sweep/contender.hpp"

namespace clgap {

/// What the device's contenders share.
struct Arena {
  const SweepConfig* config = nullptr;
  const Session* session = nullptr;
  /// Why some of the device's times were not believed.
  std::set<std::string> doubts;
};

/// Runs load, the implementation's steps and store as a blocking cycle. Throws an InputError if the
/// user's steps cannot be read at one of the sizes, or do not build.
std::unique_ptr<Contender> device_contender(const Implementation& implementation, Arena& arena);

/// The device's own time for a copy of the input. Nothing if that is not known.
MaybeNs measure_copy(const Task& task, Nanos time, Arena& arena);

}  // namespace clgap
