#pragma once

namespace clgap {

/// "KILL" for SIGKILL. Null for a number that has no name.
const char* signal_name(int number);

}  // namespace clgap
