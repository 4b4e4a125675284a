#include "report/page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/text.hpp"

namespace clgap {
namespace {

constexpr std::size_t column_gap = 2;

/// Splits a word that no line could hold.
std::vector<std::string> words_of(std::string_view text, std::size_t room) {
  std::vector<std::string> words;
  for (std::string word : split(printable(text), ' ')) {
    while (display_width(word) > room) {
      const std::size_t length = shortened(word, room).size() - 3;
      words.push_back(word.substr(0, length));
      word.erase(0, length);
    }
    // A number stays on the line of its unit.
    const bool is_unit = word.size() <= 5 && !words.empty() && !words.back().empty() &&
                         words.back().size() < 12 && words.back().back() >= '0' &&
                         words.back().back() <= '9';
    if (is_unit) {
      words.back() += " " + word;
    } else {
      words.push_back(std::move(word));
    }
  }
  return words;
}

std::vector<std::string> lines_of(std::string_view text, std::size_t room) {
  std::vector<std::string> lines(1);
  for (const std::string& word : words_of(text, room)) {
    if (!lines.back().empty() && display_width(lines.back()) + 1 + display_width(word) > room)
      lines.emplace_back();
    lines.back() += lines.back().empty() ? word : " " + word;
  }
  return lines;
}

std::vector<std::size_t> column_widths(const Table& table, std::size_t room) {
  std::vector<std::size_t> widths(table.alignment.size());
  for (const auto& row : table.rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths.at(i) = std::clamp(display_width(row[i]), widths.at(i), room);
    }
  }
  const auto readiness_to_shrink = [&](std::size_t column) {
    constexpr std::size_t legible = 12;
    return widths[column] + (table.alignment[column] == 'l' && widths[column] > legible ? room : 0);
  };
  while (std::accumulate(widths.begin(), widths.end(), column_gap * (widths.size() - 1)) > room) {
    std::size_t chosen = 0;
    for (std::size_t i = 1; i < widths.size(); ++i) {
      if (readiness_to_shrink(i) > readiness_to_shrink(chosen)) chosen = i;
    }
    --widths[chosen];
  }
  return widths;
}

}  // namespace

std::string Page::styled(std::string_view text, Tone tone) const {
  if (!colour_ || tone == Tone::plain) return std::string(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", tone == Tone::strong ? "1" : "33", text);
}

void Page::blank_line() {
  if (!text_.empty() && !text_.ends_with("\n\n")) text_ += '\n';
}

void Page::heading(std::string_view title, std::string_view note) {
  blank_line();
  const std::string shown = shortened(printable(title), width);
  text_ += styled(shown, Tone::strong);
  const bool fits = display_width(shown) + 1 + display_width(printable(note)) <= width;
  if (fits && !note.empty()) text_ += " " + printable(note);
  text_ += '\n';
  if (!fits && !note.empty()) say(note);
}

void Page::wrap(std::string_view text, std::size_t indent, Tone tone) {
  for (const std::string& line : lines_of(text, width - indent))
    text_ += std::string(indent, ' ') + styled(line, tone) + '\n';
}

void Page::wrapping_table(Table table) {
  std::size_t room = width - margin;
  for (std::size_t column = 0; column + 1 < table.alignment.size(); ++column) {
    std::size_t widest = table.header.empty() ? 0 : display_width(table.header[column]);
    for (const auto& row : table.rows) widest = std::max(widest, display_width(row[column]));
    room -= std::min(widest + column_gap, room / 2);
  }
  for (auto row : std::exchange(table.rows, {})) {
    for (const std::string& line : lines_of(std::string(row.back()), room)) {
      row.back() = line;
      table.rows.push_back(std::exchange(row, std::vector<std::string>(row.size())));
    }
  }
  this->table(std::move(table));
}

void Page::table(Table table) {
  if (table.rows.empty()) return;
  if (!table.header.empty()) table.rows.insert(table.rows.begin(), table.header);
  for (auto& row : table.rows) {
    for (std::string& cell : row) cell = printable(cell);
  }
  const std::vector<std::size_t> widths = column_widths(table, width - margin);
  for (const auto& row : table.rows) {
    std::string line(margin, ' ');
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string cell = shortened(row[i], widths[i]);
      const std::string padding(widths[i] - std::min(widths[i], display_width(cell)), ' ');
      line += table.alignment[i] == 'l' ? cell + padding : padding + cell;
      line.append(column_gap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text_ += line + '\n';
  }
}

}  // namespace clgap
