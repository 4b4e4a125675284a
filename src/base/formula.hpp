#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace clgap {

using Variables = std::map<std::string, std::uint64_t, std::less<>>;

/// Whether `text` is meant as a formula, and not as a quantity such as "4 KiB" or "1e+3".
bool is_formula(std::string_view text, const Variables& variables);

/// A sum of products of counts and variables, such as "size * size * 4 + 16". Division rounds up,
/// so "size / 16 * 16" is the next multiple of 16. Throws an InputError.
std::uint64_t evaluate(std::string_view formula, const Variables& variables);

}  // namespace clgap
