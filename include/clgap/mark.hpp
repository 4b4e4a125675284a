// Marks for C++11 and later. mark.h says what they do.
#pragma once

#include <string>

#include "mark.h"

namespace clgap {

/// A phase that lasts as long as this object: `const clgap::ScopedPhase phase("parse");`
class ScopedPhase {
 public:
  explicit ScopedPhase(const char* name) noexcept { clgap_mark_begin(name); }
  explicit ScopedPhase(const std::string& name) noexcept : ScopedPhase(name.c_str()) {}
  ScopedPhase(const ScopedPhase&) = delete;
  ScopedPhase& operator=(const ScopedPhase&) = delete;
  ScopedPhase(ScopedPhase&&) = delete;
  ScopedPhase& operator=(ScopedPhase&&) = delete;
  ~ScopedPhase() { clgap_mark_end(); }
};

}  // namespace clgap
