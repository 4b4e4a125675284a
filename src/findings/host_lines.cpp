#include "findings/host_lines.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "base/own_code.hpp"
#include "base/text.hpp"
#include "findings/callers.hpp"
#include "findings/stalls.hpp"

namespace clgap {
namespace {

constexpr std::size_t most_host_lines = 100;
constexpr std::size_t most_reported_stacks = 1000;

bool is_of_the_system(std::string_view path) {
  return (path.starts_with("/usr/") && !path.starts_with("/usr/src/")) ||
         path.starts_with("/lib") || path.starts_with('[');
}

/// A frame that is surely the user's is worth 2, and one of a program without lines 1.
int own_worth(const HostFrame& frame, std::span<const std::string> own) {
  const auto holds = [&](const std::string& path) {
    return (frame.file + "/").starts_with(path) || (frame.module + "/").starts_with(path);
  };
  if (std::ranges::any_of(own, holds)) return 2;
  if (frame.python)
    return is_own_python(frame.file) ? 2 : static_cast<int>(frame.file == "<string>");
  const std::string_view name = base_name(frame.module);
  const bool is_library = name.find(".so") != std::string_view::npos || name.starts_with('[');
  if (name.empty() || is_clgaps_module(name) || (is_library && is_of_the_system(frame.module)))
    return 0;
  if (frame.line == 0) return is_library ? 0 : 1;
  return is_of_the_system(frame.file) || frame.file.find("/include/c++/") != std::string::npos ? 0
                                                                                               : 2;
}

/// What a line calls: "gzip.decompress", "import numpy" or "fread".
std::optional<std::string> call_in(std::span<const std::uint64_t> below,
                                   const HostProfile& profile) {
  for (const std::uint64_t position : below) {
    const HostFrame& frame = profile.frames[position];
    const std::string package(package_of(frame.file));
    if (!frame.python && !frame.function.empty())
      return without_types(frame.function.substr(0, frame.function.find('@')));
    // libc's inner functions have no names, and what they call says more.
    if (!frame.python && !frame.module.empty() && !is_clgaps_module(frame.module) &&
        !base_name(frame.module).starts_with("libc.so"))
      return std::string(base_name(frame.module));
    if (!package.empty())
      return frame.function == "<module>" ? "import " + package : package + "." + frame.function;
  }
  if (below.empty()) return std::nullopt;
  const HostFrame& first = profile.frames[below[0]];
  if (!first.python && !first.module.empty()) return std::string(base_name(first.module));
  return first.file.starts_with("<frozen importlib") ? std::optional<std::string>("import")
                                                     : std::nullopt;
}

ThreadState commonest_state(const HostLine& line) {
  return static_cast<ThreadState>(std::ranges::max_element(line.states.values) -
                                  line.states.values.begin());
}

struct LineSums {
  HostLine line;
  double samples = 0;
  std::int64_t in_opencl_ns = 0;
  std::map<std::optional<std::string>, std::int64_t> calls;
  std::map<std::uint64_t, std::int64_t> others;  // the frames of a thread that it waits behind
};

HostLine line_at(const HostFrame& frame) {
  HostLine line{.function = frame.function};
  if (frame.file.empty() && frame.module.empty()) return line;
  line.site = {
      .text = std::string(base_name(frame.module)), .file = frame.module, .python = frame.python};
  if (!frame.function.empty()) line.site->function = frame.function;
  if (frame.line == 0) return line;
  line.site->text = line_text(frame.file, frame.line);
  line.site->file = frame.file;
  line.site->line = frame.line;
  return line;
}

std::vector<HostLine> lines_of(const HostProfile& profile, std::span<const int> worths,
                               std::span<const HostStack> stacks,
                               const std::function<bool(const HostStack&)>& counts,
                               bool is_host_work = false) {
  std::map<HostFrame, LineSums> sums;
  double all_ns = 0;
  for (const HostStack& stack : stacks) {
    if (stack.frames.empty() || !counts(stack)) continue;
    // The innermost of the best. Without any of the user's, that is the innermost of all.
    const auto own_among = [&](auto outermost, auto end) {
      return std::ranges::max_element(std::reverse_iterator(end), std::reverse_iterator(outermost),
                                      {}, [&](std::uint64_t it) { return worths[it]; });
    };
    const auto other_thread =
        std::find_if(stack.frames.begin() + 1, stack.frames.end(),
                     [&](auto it) { return profile.frames[it].function == busy_thread_note; });
    const auto own = own_among(stack.frames.begin(), other_thread);
    LineSums& it = sums[profile.frames[*own]];
    if (other_thread != stack.frames.end())
      it.others[*own_among(other_thread, stack.frames.end())] += stack.time_ns;
    it.line.time_ns += stack.time_ns;
    it.samples += static_cast<double>(stack.samples);
    it.line.states[stack.state] += stack.time_ns;
    it.calls[call_in({own.base(), stack.frames.end()}, profile)] += stack.time_ns;
    const auto is_ours = [&](std::uint64_t at) {
      return is_clgaps_module(profile.frames[at].module);
    };
    if (std::any_of(own.base(), stack.frames.end(), is_ours) && !is_ours(stack.frames.back()))
      it.in_opencl_ns += stack.time_ns;
    all_ns += static_cast<double>(stack.time_ns);
  }
  std::vector<HostLine> lines;
  for (const auto& [frame, it] : sums) {
    HostLine& line = lines.emplace_back(line_at(frame));
    line.time_ns = it.line.time_ns;
    line.states = it.line.states;
    line.cpu_ns = line.states[ThreadState::computing];
    line.state = commonest_state(line);
    const auto& [call, call_ns] =
        *std::ranges::max_element(it.calls, {}, [](const auto& entry) { return entry.second; });
    if (call_ns > line.time_ns / 3) line.inside = call;
    const auto other =
        std::ranges::max_element(it.others, {}, [](const auto& entry) { return entry.second; });
    if (other != it.others.end() && other->second > line.time_ns / 3)
      line.behind = line_at(profile.frames[other->first]).site;
    // Host work lies outside OpenCL's calls. So these samples stand for system calls before them.
    if (is_host_work && line.site && it.in_opencl_ns > line.time_ns / 2) {
      line.site->approximate = true;
      line.inside = "an earlier system call";
    }
    // As if the samples were independent, which overstates it, and one more were of another line.
    const auto time = static_cast<double>(line.time_ns);
    const double samples = std::max(it.samples, 1.0);
    line.error_ns =
        round_ns(1.96 * time * std::sqrt((1 - (time / all_ns) + (1 / samples)) / samples));
  }
  std::ranges::stable_sort(lines, std::greater{}, &HostLine::time_ns);
  if (lines.size() <= most_host_lines) return lines;
  HostLine other{.function = "(other)"};
  for (; lines.size() >= most_host_lines; lines.pop_back()) {
    other.time_ns += lines.back().time_ns;
    other.cpu_ns += lines.back().cpu_ns;
    for (const ThreadState state : all_of<ThreadState>())
      other.states[state] += lines.back().states[state];
  }
  lines.push_back(std::move(other));
  return lines;
}

void keep_longest_stacks(HostProfile& profile) {
  if (profile.stacks.size() <= most_reported_stacks) return;
  EnumArray<RunPart, HostStack> others;
  for (; profile.stacks.size() > most_reported_stacks; profile.stacks.pop_back()) {
    others[profile.stacks.back().part].samples += profile.stacks.back().samples;
    others[profile.stacks.back().part].time_ns += profile.stacks.back().time_ns;
  }
  for (const RunPart part : all_of<RunPart>()) {
    if (others[part].time_ns > 0)
      profile.stacks.push_back(
          {{profile.frames.size()}, {}, part, others[part].samples, others[part].time_ns});
  }
  profile.frames.push_back({"(other)"});
  std::vector<HostFrame> used;
  std::map<std::uint64_t, std::uint64_t> positions;
  for (HostStack& stack : profile.stacks) {
    for (std::uint64_t& frame : stack.frames) {
      const auto [position, added] = positions.try_emplace(frame, used.size());
      if (added) used.push_back(profile.frames[frame]);
      frame = position->second;
    }
  }
  profile.frames = std::move(used);
}

}  // namespace

void find_host_lines(Run& run, std::span<const std::string> own) {
  if (!run.host_profile) return;
  HostProfile& profile = *run.host_profile;
  std::vector<int> worths;
  worths.reserve(profile.frames.size());
  for (const HostFrame& frame : profile.frames) worths.push_back(own_worth(frame, own));

  const std::vector<const Gap*> stalls = stalls_of(run);
  const auto in_stall = [&](const HostStack& it) {
    return std::ranges::any_of(stalls, [&](const Gap* gap) {
      return it.first_ns >= gap->start_ns && it.last_ns <= gap->start_ns + gap->duration_ns;
    });
  };
  const auto works = [](const HostStack& it) { return it.part == RunPart::working; };
  const auto lines = [&](const auto& counts) {
    return lines_of(profile, worths, profile.stacks, counts, true);
  };
  run.host_work = lines([](const HostStack& it) { return it.part != RunPart::before_opencl; });
  run.working_host_work = lines([&](const HostStack& it) { return works(it) && !in_stall(it); });
  run.stall_work = lines([&](const HostStack& it) { return works(it) && in_stall(it); });
  run.start_up_work = lines_of(profile, worths, profile.stacks,
                               [](const HostStack& it) { return it.part <= RunPart::start_up; });

  const auto any = [](const HostStack& /*stack*/) { return true; };
  SampledCallers callers{lines_of(profile, worths, std::exchange(profile.in_calls, {}), works),
                         lines_of(profile, worths, std::exchange(profile.in_builds, {}), any)};
  for (const auto& [context, stacks] : std::exchange(profile.in_steps, {}))
    callers.by_context[context] = lines_of(profile, worths, stacks, any);
  name_callers(run, callers);
  keep_longest_stacks(profile);
}

std::string own_line_of(std::span<const HostFrame> stack) {
  const auto own = std::ranges::max_element(stack.rbegin(), stack.rend(), {},
                                            [](const HostFrame& it) { return own_worth(it, {}); });
  if (own == stack.rend()) return "";
  const MaybeSite site = line_at(*own).site;
  return site ? site->text + " " + own->function : own->function;
}

std::vector<HostLine> lines_while(std::span<const HostLine> lines,
                                  std::initializer_list<ThreadState> states) {
  std::vector<HostLine> parts;
  for (const HostLine& whole : lines) {
    HostLine part = whole;
    part.states = {};
    part.time_ns = 0;
    for (const ThreadState state : states) part.time_ns += part.states[state] = whole.states[state];
    if (part.time_ns == 0) continue;
    part.state = commonest_state(part);
    part.cpu_ns = part.states[ThreadState::computing];
    part.error_ns =
        round_ns(static_cast<double>(whole.error_ns) *
                 std::sqrt(static_cast<double>(part.time_ns) / static_cast<double>(whole.time_ns)));
    parts.push_back(std::move(part));
  }
  std::ranges::stable_sort(parts, std::greater{}, &HostLine::time_ns);
  return parts;
}

std::vector<HostLine> notable_lines(std::span<const HostLine> lines) {
  constexpr std::size_t most = 3;
  std::vector<HostLine> notable;
  for (const HostLine& it : lines.first(std::min(lines.size(), most))) {
    // A shorter line must not pass for the cause while the longest has no name.
    if (!it.site || 2 * it.error_ns > it.time_ns || it.time_ns < lines[0].time_ns / 10) break;
    notable.push_back(it);
  }
  return notable;
}

}  // namespace clgap
