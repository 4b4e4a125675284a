// With OMP_PROC_BIND or OMP_PLACES set, as in many batch scripts, OpenMP's runtime binds the main
// thread to one core as soon as it is loaded. A recorded job and a driver's threads would inherit
// that. So the mask is read before any library starts, and put back after all have.

#include "cli/affinity.hpp"

#include <sched.h>

#include <array>

namespace clgap::cli {
namespace {

/// Room for 16,384 processors.
std::array<cpu_set_t, 16> mask;
bool has_mask = false;

void read_mask() { has_mask = sched_getaffinity(0, sizeof mask, mask.data()) == 0; }

[[gnu::section(".preinit_array"), gnu::used]] void (*const before_libraries)() = read_mask;

}  // namespace

void restore_affinity() {
  if (has_mask) sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace clgap::cli
