#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace clgap::wire {

enum class Role : std::uint8_t { api, enqueue, wait, build, allocate };
enum class Work : std::uint8_t { kernel, write, read, copy, fill, map, unmap, marker, other };

/// What a function does. The numbers are positions of its parameters.
struct Traits {
  static constexpr std::size_t absent = SIZE_MAX;

  Role role = Role::api;
  Work work = Work::other;
  std::size_t blocking_at = absent;  // a cl_bool
  std::size_t size_at = absent;      // the bytes moved
  std::size_t region_at = absent;    // three extents, in bytes or in pixels...
  std::size_t image_at = absent;     // ...of this image

  [[nodiscard]] constexpr Traits blocks(std::size_t at) const {
    return with(&Traits::blocking_at, at);
  }
  [[nodiscard]] constexpr Traits size(std::size_t at) const { return with(&Traits::size_at, at); }
  [[nodiscard]] constexpr Traits region(std::size_t at) const {
    return with(&Traits::region_at, at);
  }
  [[nodiscard]] constexpr Traits image(std::size_t at) const { return with(&Traits::image_at, at); }

 private:
  [[nodiscard]] constexpr Traits with(std::size_t Traits::* member, std::size_t at) const {
    Traits changed = *this;
    changed.*member = at;
    return changed;
  }
};

inline constexpr Traits plain;
constexpr Traits is(Role role) { return {.role = role}; }
constexpr Traits command(Work work) { return {.role = Role::enqueue, .work = work}; }

#define CLGAP_CORE(name, parameters, version, traits) CLGAP_EXTENSION(name, traits)

enum class Function : std::uint16_t {
#define CLGAP_EXTENSION(name, traits) name,
#include "wire/entry_points.def"
#undef CLGAP_EXTENSION
};

struct EntryPoint {
  const char* name;
  Traits traits;
};

inline constexpr std::array entry_points{
#define CLGAP_EXTENSION(name, traits) EntryPoint{#name, traits},
#include "wire/entry_points.def"
#undef CLGAP_EXTENSION
};

#undef CLGAP_CORE

constexpr const EntryPoint& entry_point(Function function) {
  return entry_points[static_cast<std::size_t>(function)];
}

}  // namespace clgap::wire
