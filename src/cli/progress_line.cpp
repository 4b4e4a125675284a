#include "cli/progress_line.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/text.hpp"
#include "cli/outputs.hpp"

namespace clgap::cli {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view erase_line = "\r\x1b[K";
constexpr Nanos longest_pause = 1min;

}  // namespace

ProgressLine::ProgressLine(bool always_log)
    : terminal_(is_terminal(STDERR_FILENO)), pause_(always_log ? 1s : longest_pause) {
  if (terminal_) pause_ = 250ms;
}

ProgressLine::~ProgressLine() {
  if (terminal_ && begin_) write_all(STDERR_FILENO, erase_line);
}

void ProgressLine::show(const std::string& doing) {
  constexpr std::size_t narrow_terminal = 79;
  const HostTime now = host_now();
  const bool first = !std::exchange(begin_, now);
  if (terminal_) {
    write_all(STDERR_FILENO,
              fmt::format("{}{}", erase_line, shortened(printable(doing), narrow_terminal)));
  } else if (first || now - shown_ >= pause_) {
    shown_ = now;
    spdlog::info(printable(doing));
  }
}

void ProgressLine::show(double share) {
  const HostTime now = host_now();
  if (!begin_) {
    begin_ = shown_ = now;
    first_share_ = share;
  }
  if (now - shown_ < pause_ || share <= first_share_) return;
  shown_ = now;
  const double left_ns = as_double(now - *begin_) * (1 - share) / (share - first_share_);
  const std::string text = fmt::format("{:.1f}% done, ETA {}; Ctrl-C reports what was done",
                                       share * 100, format_duration(left_ns));
  if (terminal_) {
    write_all(STDERR_FILENO, fmt::format("{}{}", erase_line, text));
  } else {
    spdlog::info(text);
    pause_ = std::min(2 * pause_, longest_pause);
  }
}

}  // namespace clgap::cli
