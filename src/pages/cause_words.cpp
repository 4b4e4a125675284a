#include "pages/cause_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "pages/host_work.hpp"
#include "pages/sensors.hpp"

namespace clgap {

std::string sizes_text(const std::array<std::uint64_t, 3>& sizes) {
  std::vector<std::string> parts;
  for (const std::uint64_t size : sizes) {
    if (size > 0) parts.push_back(format_count(size));
  }
  return parts.empty() ? "-" : fmt::format("{}", fmt::join(parts, " × "));
}

std::string rate_text(double bytes_per_second) {
  return format_bytes(static_cast<std::uint64_t>(round_ns(std::max(bytes_per_second, 0.0)))) + "/s";
}

FindingWords describe(const Finding& finding, const evidence::DroppedEvent& it) {
  return {located("a copy that blocks although is_blocking=False", finding.site),
          fmt::format(
              "The event of {} was dropped {}, and waited for the copy in its destructor. So {} "
              "of the host's work after it did not overlap the device's.",
              it.command, counted(it.count, "time"), format_duration(it.overlap_ns))};
}

FindingWords describe(const Finding& finding, const evidence::LateStart& it) {
  return {
      located(it.command, finding.site) +
          (it.changes_device ? " starts late after a change of device" : " starts late"),
      fmt::format(
          "The device idled for {} at each of {}. A launch and a wait explain at most {}.{}",
          format_duration(it.each_ns), counted(it.count, "command"), format_duration(it.limit_ns),
          it.changes_device ? " The command before it ran on another device." : "")};
}

FindingWords describe(const Finding& finding, const evidence::SlowCalls& it) {
  std::vector<std::string> texts;
  texts.reserve(it.calls.size());
  for (const CallStats& call : it.calls) {
    texts.push_back(fmt::format("{} of {} took {}{}", counted(call.count, "call"),
                                located(call.name, call.site), format_duration(call.total_ns),
                                call.bytes > 0 ? " to upload " + format_bytes(call.bytes) : ""));
  }
  const CallStats& first = it.calls.at(0);
  return {
      located((first.bytes > 0 ? "uploads inside " : "slow calls of ") + first.name, finding.site),
      listed(texts) + (first.bytes > 0
                           ? ". CL_MEM_COPY_HOST_PTR has no event, so no command shows that."
                           : ".")};
}

FindingWords describe(const Finding& finding, const evidence::UserEvents& it) {
  return {
      "user events hold back " + located(it.command, finding.site),
      fmt::format("{} had to wait for a user event. The device idled for {} until those were set.",
                  counted(it.count, "command"), format_duration(finding.cost_ns))};
}

FindingWords describe(const Finding& finding, const evidence::HostBlocked& it) {
  const bool is_mixed =
      std::ranges::any_of(it.lines, [&](const HostLine& line) { return line.state != it.state; });
  const std::string state = is_mixed ? "the host waits" : "the host is " + state_text(it.state);
  const std::string text = fmt::format(
      "The device had nothing to do for {}, while the thread that feeds it did not run.",
      format_duration(finding.cost_ns));
  if (it.lines.empty()) return {state, text};
  return {
      state + (it.state == ThreadState::python_lock && !is_mixed ? ", held at " : " at ") +
          sites_text(it.lines) +
          (it.lines[0].behind ? ", while another thread is at " + it.lines[0].behind->text : ""),
      fmt::format("{} It lost {}.", text, lines_text(it.lines))};
}

FindingWords describe(const Finding& /*finding*/, const evidence::HostThrottled& it) {
  const bool stopped = it.stopped_ns > it.short_ns;
  return {
      stopped ? "the process is stopped again and again" : "the process is short of CPU",
      fmt::format("By its samples, it was {} for {} of its working time.",
                  stopped ? "stopped, as by SIGSTOP or a limiter," : "ready to run and had no core",
                  format_share(std::min(std::max(it.stopped_ns, it.short_ns), it.working_ns),
                               it.working_ns))};
}

FindingWords describe(const Finding& /*finding*/, const evidence::DeviceThrottled& it) {
  return {
      fmt::format("the device's clock is held down by {}", throttle_words(it.throttle.reason)),
      fmt::format(
          "Its sensor says so for {} of the time. It ran at {:.0f} MHz on average, of at most {}.",
          format_percent(it.throttle.ratio), it.clock_mhz, it.top_clock_mhz)};
}

FindingWords describe(const Finding& finding, const evidence::RepeatedUpload& it) {
  return {located("the same data is uploaded again and again", finding.site),
          fmt::format("{} sent {} that it had sent just before{}. A few words of each were "
                      "compared, and a hash of "
                      "all now and then.",
                      it.command, format_bytes(it.bytes),
                      it.bytes_each > 0 ? ", " + format_bytes(it.bytes_each) + " at a time" : "")};
}

FindingWords describe(const Finding& finding, const evidence::SmallTransfers& it) {
  return {located(format_count(it.count) + " small copies", finding.site),
          fmt::format("{} moves {} at a time, many times in a row. Each is a command of its own.",
                      it.command, format_bytes(it.bytes / std::max<std::uint64_t>(it.count, 1)))};
}

FindingWords describe(const Finding& finding, const evidence::SlowTransfer& it) {
  return {located(it.command, finding.site) + " is far under this device's bandwidth",
          fmt::format("It moves {} at {}, where a calibration reached {}.{}",
                      format_bytes(it.bytes_each), rate_text(it.bytes_per_second),
                      rate_text(it.possible),
                      it.faults_per_mib
                          ? fmt::format(" The process had {:.0f} page faults for each MiB of it.",
                                        *it.faults_per_mib)
                          : "")};
}

FindingWords describe(const Finding& finding, const evidence::WorkSize& it) {
  const std::string title =
      "the work size of " + located(it.kernel, finding.site) + " leaves most of the device unused";
  const std::string sizes = fmt::format(
      "Its global size is {}, with {}", sizes_text(it.shape.global),
      it.shape.local[0] == 0 ? "no local size" : "a local size of " + sizes_text(it.shape.local));
  if (it.compute_units)
    return {title, fmt::format("{}. That is too little for {}.", sizes,
                               counted(*it.compute_units, "compute unit"))};
  return {title, fmt::format("{}, so a work-group has {}{}. The device runs {} at a time.", sizes,
                             it.shape.local[0] == 0 ? "at most " : "",
                             counted(it.group, "work-item"), it.shape.preferred_multiple)};
}

FindingWords describe(const Finding& finding, const evidence::DevicesTakeTurns& it) {
  std::vector<std::string> shares;
  shares.reserve(it.shares.size());
  for (const double share : it.shares) shares.push_back(format_percent(share));
  return {located(counted(it.shares.size(), "device") + " take turns", finding.site),
          fmt::format("They worked for {} of the time, and seldom at once.", listed(shares))};
}

FindingWords describe(const Finding& /*finding*/, const evidence::SharedDevice& it) {
  if (it.of_this_job) {
    return {
        counted(it.processes, "process") + " share one device",
        "Together they have more work than it can do at once, so each waits for the others. Their "
        "kernels' times include those turns."};
  }
  return {"other processes use the device",
          fmt::format("Its sensor saw up to {}. Their turns delay this job's commands, and "
                      "lengthen its kernels' "
                      "times by an amount that is not known.",
                      counted(it.processes, "other process"))};
}

}  // namespace clgap
