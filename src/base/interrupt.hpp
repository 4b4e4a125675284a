#pragma once
#include <string_view>

namespace clgap {

/// From now on the first SIGINT or SIGTERM only sets `interrupted()`, so that a measurement can
/// stop and report. A second one ends the process.
void catch_interrupts();

bool interrupted();

/// A CPU driver runs the user's kernels in this process. From now on a crash says so.
void blame_crashes_on_kernels();
/// What that message says was going on.
void note_for_crash(std::string_view doing);

}  // namespace clgap
