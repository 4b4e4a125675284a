#include "findings/host_lines.hpp"
#include "findings/kinds/rules.hpp"

namespace clgap {
namespace {

std::vector<Remedy> remedies_for(ThreadState state) {
  switch (state) {
    case ThreadState::asleep: return {Remedy::sleep_less, Remedy::block_less};
    case ThreadState::lock: return {Remedy::hurry_other_thread};
    case ThreadState::python_lock: return {Remedy::leave_interpreter};
    default: return {Remedy::block_less};
  }
}

}  // namespace

void find_host_blocked(FindingContext& context) {
  using enum ThreadState;
  const std::vector<HostLine> lines =
      lines_while(context.host_lines(), {asleep, io, lock, python_lock});
  EnumArray<ThreadState, std::int64_t> states;
  std::int64_t blocked_ns = 0;
  for (const HostLine& it : lines) {
    states[it.state] += it.time_ns;
    blocked_ns += it.time_ns;
  }
  if (blocked_ns < least_sampled_ns ||
      !context.matters(std::min(blocked_ns, context.left_ns(LedgerClass::host))))
    return;
  const evidence::HostBlocked found{
      static_cast<ThreadState>(std::ranges::max_element(states.values) - states.values.begin()),
      notable_lines(lines)};
  context.add({.id = FindingId::host_blocked,
               .cost_ns = context.take(LedgerClass::host, blocked_ns),
               .site = found.lines.empty() ? std::nullopt : found.lines[0].site,
               .evidence = found,
               .remedies = remedies_for(found.state)});
}

}  // namespace clgap
