#include "bench/scalar.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>

#include "base/text.hpp"

namespace clgap {
namespace {

template <class Number>
std::optional<Number> spelled_as(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return number;
}

template <class Number>
void append(const ConfigValue& value, std::string_view type, std::vector<std::byte>& bytes) {
  const std::string text(trimmed(value.spelling()));
  std::optional<Number> number = spelled_as<Number>(text);
  if constexpr (std::is_integral_v<Number>) {
    // 4e5 is a whole number too.
    const std::optional<double> real = spelled_as<double>(text);
    if (!number && real && *real == std::floor(*real)) {
      number = spelled_as<Number>(fmt::format("{:.0f}", *real));
    }
  }
  if (!number) value.refuse(fmt::format("{} does not fit the type {}.", in_quotes(text), type));
  const auto raw = std::as_bytes(std::span(&*number, 1));
  bytes.insert(bytes.end(), raw.begin(), raw.end());
}

struct ElementType {
  std::string_view name;
  std::size_t size;
  void (*append)(const ConfigValue&, std::string_view, std::vector<std::byte>&);
};

template <class Number>
constexpr ElementType element(std::string_view name) {
  return {name, sizeof(Number), append<Number>};
}

constexpr std::array element_types{element<std::int8_t>("char"),   element<std::uint8_t>("uchar"),
                                   element<std::int16_t>("short"), element<std::uint16_t>("ushort"),
                                   element<std::int32_t>("int"),   element<std::uint32_t>("uint"),
                                   element<std::int64_t>("long"),  element<std::uint64_t>("ulong"),
                                   element<float>("float"),        element<double>("double")};

struct VectorType {
  const ElementType* element;
  std::size_t width;

  /// A vector of three is stored as one of four.
  [[nodiscard]] std::size_t size() const { return element->size * (width == 3 ? 4 : width); }
};

std::optional<VectorType> type_named(std::string_view name) {
  for (const ElementType& type : element_types) {
    for (const std::size_t width : {1U, 2U, 3U, 4U, 8U, 16U}) {
      if (name == (width == 1 ? std::string(type.name) : fmt::format("{}{}", type.name, width))) {
        return VectorType{&type, width};
      }
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t scalar_size(std::string_view type) {
  const std::optional<VectorType> known = type_named(type);
  return known ? known->size() : 0;
}

Scalar read_scalar(const ConfigValue& value) {
  if (!value.is_object() || value.keys().size() != 1) {
    value.refuse(R"(a value needs its type, and only that. Write it like { "float": 0.5 }.)");
  }
  Scalar scalar{.type = value.keys().front()};
  const std::optional<VectorType> type = type_named(scalar.type);
  if (!type) {
    std::vector<std::string_view> choices{"local"};
    for (const ElementType& known : element_types) choices.push_back(known.name);
    value.refuse(fmt::format("unknown type {}. {}", in_quotes(scalar.type),
                             suggestion(scalar.type, choices)));
  }
  const ConfigValue content = value.at(scalar.type);
  const std::vector<ConfigValue> parts = type->width == 1 ? std::vector{content} : content.items();
  if (parts.size() != type->width) {
    content.refuse(fmt::format("a {} has {} numbers.", scalar.type, type->width));
  }
  for (const ConfigValue& part : parts) type->element->append(part, scalar.type, scalar.bytes);
  scalar.bytes.resize(type->size());
  return scalar;
}

}  // namespace clgap
