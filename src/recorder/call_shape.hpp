#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <tuple>
#include <type_traits>

#include "wire/entry_points.hpp"

// What can be read off an OpenCL function's type.
namespace clgap::recorder {

template <class Type>
struct Shape;

template <class Returned, class... Parameters>
struct Shape<Returned(Parameters...)> {
  using Result = Returned;
  template <std::size_t Index>
  using Parameter = std::tuple_element_t<Index, std::tuple<Parameters...>>;
};

/// The position of the last parameter of this type, or `absent`.
template <class Wanted, class... Parameters>
constexpr std::size_t position_of() {
  std::size_t found = wire::Traits::absent;
  [[maybe_unused]] std::size_t index = 0;
  ((found = std::is_same_v<Wanted, Parameters> ? index : found, ++index), ...);
  return found;
}

/// The parameter through which a function that returns an object gives its status, or `absent`.
template <class Result, class... Parameters>
constexpr std::size_t status_position() {
  constexpr std::size_t last = position_of<cl_int*, Parameters...>();
  return std::is_pointer_v<Result> && last + 1 == sizeof...(Parameters) ? last
                                                                        : wire::Traits::absent;
}

/// Calls `function`, and learns its status even if the program did not ask for it.
template <class Result, class... Parameters>
[[gnu::always_inline]] inline Result call_for_status(Result (*function)(Parameters...),
                                                     cl_int& status,
                                                     std::tuple<Parameters...> arguments) {
  constexpr std::size_t status_at = status_position<Result, Parameters...>();
  if constexpr (std::is_same_v<Result, cl_int>) {
    return status = std::apply(function, arguments);
  } else if constexpr (status_at != wire::Traits::absent) {
    cl_int*& place = std::get<status_at>(arguments);
    if (place == nullptr) place = &status;
    const Result result = std::apply(function, arguments);
    status = *place;
    return result;
  } else {
    return std::apply(function, arguments);
  }
}

}  // namespace clgap::recorder
