#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clgap {

std::string lower_case(std::string_view text);
/// Also without the NULs that some drivers leave at the end of their strings.
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);

/// `text` with control characters and invalid UTF-8 written as `\xNN`, so that a name cannot drive
/// the terminal.
std::string printable(std::string_view text);

/// Printable, shortened and in double quotes: the form in which messages repeat the user's text.
std::string in_quotes(std::string_view text);

/// With all but letters, digits, "-" and "_" as %XX.
std::string as_file_name(std::string_view name);
/// As one word for a POSIX shell.
std::string shell_word(std::string_view text);

/// Terminal columns that printable `text` takes.
std::size_t display_width(std::string_view text);

/// Printable `text` cut to `width` columns, with "..." where it was cut.
std::string shortened(std::string_view text, std::size_t width);

/// What follows the last slash.
inline std::string_view base_name(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

/// "job.cpp:42"
inline std::string line_text(std::string_view file, std::uint64_t line) {
  return std::string(base_name(file)) + ":" + std::to_string(line);
}

/// "a", "a and b", "a, b and c".
std::string listed(const std::vector<std::string>& items, std::string_view last_word = "and");

/// Advice after a word that is not among `valid`: the nearest one, and the choices.
std::string suggestion(std::string_view word, std::span<const std::string_view> valid);

/// A C++ function's name without a template's return type and arguments, which may name anything.
std::string without_types(std::string_view function);

}  // namespace clgap
