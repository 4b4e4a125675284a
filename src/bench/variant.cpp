#include "bench/variant.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace clgap {
namespace {

Variant parse_variant(std::string_view text) {
  Variant variant;
  if (const std::size_t plus = text.find('+'); plus != std::string_view::npos) {
    variant.memory = parse_word<MemoryKind>(text.substr(plus + 1));
    text = text.substr(0, plus);
  }
  const std::size_t colon = text.find(':');
  variant.wait = parse_word<WaitStyle>(text.substr(0, colon));
  if (colon == std::string_view::npos) {
    if (variant.wait == WaitStyle::batched) variant.batch = Variant::any_batch;
    return variant;
  }
  if (variant.wait != WaitStyle::batched) throw InputError("only \"batched\" takes a number.");
  variant.batch = parse_count(text.substr(colon + 1));
  if (variant.batch == 0) throw InputError("a batch has at least 1 iteration.");
  return variant;
}

}  // namespace

std::string Variant::name() const {
  return fmt::format(
      "{}{}{}", name_of(wait),
      wait == WaitStyle::batched && batch != any_batch ? fmt::format(":{}", batch) : "",
      memory == MemoryKind::pinned ? "+pinned" : "");
}

std::vector<Variant> parse_variants(std::string_view list) {
  std::vector<Variant> variants;
  for (const std::string& text : split(list, ',')) {
    try {
      const Variant variant = parse_variant(text);
      if (std::ranges::count(variants, variant) == 0) variants.push_back(variant);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in the variant {}, {} A variant is WAIT[:N][+pinned].",
                                   in_quotes(text), error.what()));
    }
  }
  return variants;
}

}  // namespace clgap
