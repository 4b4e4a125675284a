#pragma once

namespace clgap {

/// From now on the first SIGINT or SIGTERM only sets `interrupted()`, so that a measurement can
/// stop and report. A second one ends the process.
void catch_interrupts();

bool interrupted();

}  // namespace clgap
