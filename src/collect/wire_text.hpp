#pragma once

#include <array>
#include <cstring>
#include <string>

namespace clgap {

/// A record's text, which need not end in a NUL.
template <std::size_t Size>
std::string text_of(const std::array<char, Size>& text) {
  return {text.data(), strnlen(text.data(), text.size())};
}

}  // namespace clgap
