#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace clgap {

enum class Tone : std::uint8_t { plain, strong, warning };

struct Table {
  /// One letter for each column: 'l' or 'r' for its alignment.
  std::string_view alignment;
  /// May be empty.
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> rows;
};

/// Text for a terminal, never wider than `width`. Whatever it is given is made printable.
class Page {
 public:
  static constexpr std::size_t width = 100;

  explicit Page(bool colour) : colour_(colour) {}

  /// A paragraph at the left margin.
  void lead(std::string_view text, Tone tone = Tone::plain) { wrap(text, 0, tone); }
  /// Starts a section. `note` follows the title on its line.
  void heading(std::string_view title, std::string_view note = {});
  /// A paragraph within a section.
  void say(std::string_view text, Tone tone = Tone::plain) { wrap(text, margin, tone); }
  /// Shortens the widest left-aligned columns if it must.
  void table(Table table);
  /// Continues a long last cell on further lines instead.
  void wrapping_table(Table table);
  void blank_line();

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  static constexpr std::size_t margin = 2;

  void wrap(std::string_view text, std::size_t indent, Tone tone);
  [[nodiscard]] std::string styled(std::string_view text, Tone tone) const;

  bool colour_;
  std::string text_;
};

}  // namespace clgap
