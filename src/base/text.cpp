#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace clgap {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

/// Bytes of the printable character that `text` begins with, or 0.
std::size_t printable_prefix(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  if (text.size() < length || !std::ranges::all_of(text.substr(1, length - 1), is_continuation)) {
    return 0;
  }
  // Not C1 controls, overlong forms, surrogates, or what lies past U+10FFFF.
  const auto second = static_cast<unsigned char>(text[1]);
  const bool too_low =
      ((lead == 0xC2 || lead == 0xE0) && second < 0xA0) || (lead == 0xF0 && second < 0x90);
  const bool too_high = (lead == 0xED && second > 0x9F) || (lead == 0xF4 && second > 0x8F);
  return too_low || too_high ? 0 : length;
}

/// Columns of the character that begins with `byte`. These lead bytes cover CJK and emoji.
std::size_t columns(char byte) {
  const auto lead = static_cast<unsigned char>(byte);
  if (is_continuation(byte)) return 0;
  return (lead >= 0xE3 && lead <= 0xED) || lead >= 0xF0 ? 2 : 1;
}

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0U : 1U);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.emplace_back(text.substr(0, end));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_prefix(text);
    if (length == 0) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[0]));
    result += text.substr(0, length);
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return result;
}

std::string in_quotes(std::string_view text) { return '"' + shortened(printable(text), 200) + '"'; }

std::string as_file_name(std::string_view name) {
  std::string result;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    result += std::isalnum(byte) != 0 || letter == '-' || letter == '_'
                  ? std::string(1, letter)
                  : fmt::format("%{:02X}", byte);
  }
  return result;
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  for (const char byte : text) width += columns(byte);
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  constexpr std::string_view dots = "...";
  std::size_t length = 0;
  for (std::size_t used = dots.size(); length < text.size(); ++length) {
    used += columns(text[length]);
    if (used > width) break;
  }
  return std::string(text.substr(0, length)).append(dots);
}

std::string without_types(std::string_view function) {
  std::string name;
  int depth = 0;
  // The signs of an operator are no brackets.
  const std::size_t signs = function.find("operator");
  for (const char letter : function.substr(0, signs)) {
    depth += static_cast<int>(letter == '<');
    if (depth == 0) name += letter;
    if (depth == 0 && letter == ' ' && name.find('(') == std::string::npos) name.clear();
    depth -= static_cast<int>(letter == '>');
  }
  if (signs == std::string_view::npos || depth > 0) return name;
  return name.append(function.substr(signs, function.find(' ', signs) - signs));
}

std::string listed(const std::vector<std::string>& items, std::string_view last_word) {
  std::string result;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) result += i + 1 == items.size() ? fmt::format(" {} ", last_word) : ", ";
    result += items[i];
  }
  return result;
}

std::string suggestion(std::string_view word, std::span<const std::string_view> valid) {
  if (valid.empty()) return "There are none to choose from.";
  const std::string lowered = lower_case(word.substr(0, 64));
  const auto nearest = std::ranges::min_element(valid, {}, [&](std::string_view candidate) {
    return edit_distance(lowered, lower_case(candidate.substr(0, 64)));
  });
  std::string advice = fmt::format("Did you mean {}?", in_quotes(*nearest));
  if (valid.size() > 1 && valid.size() <= 24) {
    std::vector<std::string> choices;
    for (const std::string_view choice : valid) choices.push_back(printable(choice));
    advice += fmt::format(" The choices are {}.", listed(choices));
  }
  return advice;
}

}  // namespace clgap
