#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace clgap {

/// The position that an id or an enumerator stands for.
template <class Enum>
constexpr std::size_t index_of(Enum value) {
  return static_cast<std::size_t>(value);
}

/// An enum gets its public spellings from an `enum_names(Enum)` overload declared beside it, which
/// returns them in the enumerators' order.
template <class Enum>
concept NamedEnum = requires(Enum value) { enum_names(value); };

template <class... Names>
constexpr auto names(Names... spellings) {
  return std::array<std::string_view, sizeof...(Names)>{spellings...};
}

template <NamedEnum Enum>
inline constexpr std::size_t enum_size = enum_names(Enum{}).size();

template <NamedEnum Enum>
constexpr std::string_view name_of(Enum value) {
  return enum_names(value).at(index_of(value));
}

template <NamedEnum Enum>
constexpr std::array<Enum, enum_size<Enum>> all_of() {
  std::array<Enum, enum_size<Enum>> values{};
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
  return values;
}

template <NamedEnum Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  for (const Enum value : all_of<Enum>()) {
    if (name_of(value) == name) return value;
  }
  return std::nullopt;
}

/// One value for each enumerator.
template <NamedEnum Enum, class Value>
struct EnumArray {
  std::array<Value, enum_size<Enum>> values{};

  constexpr Value& operator[](Enum key) { return values[index_of(key)]; }
  constexpr const Value& operator[](Enum key) const { return values[index_of(key)]; }
  bool operator==(const EnumArray&) const = default;
};

}  // namespace clgap
