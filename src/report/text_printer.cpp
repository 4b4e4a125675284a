#include "report/text_printer.hpp"

#include "report/text_kinds.hpp"

namespace clgap {

std::string print_text(const Result& result, const TextOptions& options) {
  Page page(options.colour);
  for (const std::string& warning : result.warnings) page.lead(warning, Tone::warning);
  page.blank_line();
  std::visit([&](const auto& detail) { write_text(page, result, detail, options.details); },
             result.detail);
  return page.text();
}

}  // namespace clgap
