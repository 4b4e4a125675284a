#pragma once

namespace clgap::cli {

/// Gives this thread back the processors that the process started with. It is for main() to call: a
/// constructor would run before that of an OpenMP runtime that is linked statically.
void restore_affinity();

}  // namespace clgap::cli
