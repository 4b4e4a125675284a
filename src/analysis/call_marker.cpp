#include "analysis/call_marker.hpp"

#include <algorithm>
#include <utility>

namespace clgap {
namespace {

using namespace std::chrono_literals;

/// Threads whose numbers differ by this share a slot.
constexpr std::size_t thread_slots = 4096;
constexpr std::size_t most_lineless = 8;
/// The shortest sleep takes longer. A record of folded calls does not say when the last one ended.
constexpr Nanos longest_spin = 20us;
constexpr Nanos longest_folded_spin = 250us;

}  // namespace

void CallMarker::add_name(const NameDefined& name) {
  const auto is = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](auto start) { return name.text.starts_with(start); });
  };
  Function& function = functions_.emplace_back();
  if (is({"clFlush"})) function = {Purpose::flush};
  if (is({"clGetEventInfo"})) function = {Purpose::poll};
  if (is({"clGetKernelInfo"})) function = {Purpose::ask_kernel};
  if (is({"clBuildProgram", "clLinkProgram"})) function = {Purpose::make, Chore::program};
  if (is({"clCreateProgram", "clCompileProgram", "clReleaseProgram"}))
    function = {Purpose::help, Chore::program};
  if (is({"clCreateKernel"})) function = {Purpose::make, Chore::kernel};
  if (is({"clReleaseKernel"})) function = {Purpose::help, Chore::kernel};
  if (is({"clCreateBuffer", "clCreateImage", "clSVMAlloc"}))
    function = {Purpose::make, Chore::buffer};
  if (is({"clReleaseMemObject", "clSVMFree"})) function = {Purpose::help, Chore::buffer};
}

CallMarker::Thread& CallMarker::thread_for(ThreadId id) {
  current_ = index_of(id) % thread_slots;
  if (current_ >= threads_.size()) threads_.resize(current_ + 1);
  Thread& it = threads_[current_];
  if (it.id != id) it = {.id = id};
  return it;
}

void CallMarker::visit(Thread& thread, PlaceId place, const Call& call) {
  thread.last = {place, call.entry - thread.ever_left_out, call.exit - thread.ever_left_out};
  if (python_ && places_->has_python_line(place)) thread.last_python = thread.last;
}

void CallMarker::fill(Thread& thread, HostTime entry, HostTime exit, Mark& mark) {
  mark.exit = exit;
  mark.thread = thread.id;
  mark.call_ns = (exit - entry).count();
  mark.launches = 0;
  mark.before = thread.interlude;
  if (thread.interlude.has_chores) thread.interlude = {};
  thread.interlude.flushed = false;
  mark.before.length_ns =
      std::max(entry - thread.marked.value_or(entry) - thread.left_out, Nanos::zero()).count();
  thread.marked = thread.last_exit = exit;
  thread.left_out = {};
  thread.making_since.reset();
  thread.polling_since.reset();
}

void CallMarker::on_other(const Call& call) {
  Thread& thread = thread_for(call.thread);
  thread.last.place = PlaceId::none;
  const Function function = functions_.at(index_of(call.function));
  Interlude& interlude = thread.interlude;
  const Nanos since_last = std::max(call.entry - thread.last_exit, Nanos::zero());
  if (function.purpose == Purpose::flush) interlude.flushed = true;
  if (function.purpose == Purpose::poll) {
    const bool spins =
        thread.polling_since && since_last < (thread.folded ? longest_folded_spin : longest_spin);
    if (spins) polling_ = saturating_add(polling_, since_last + (call.exit - call.entry));
    thread.polling_since = thread.polling_since.value_or(call.entry);
  }
  // pyopencl ends the making of a kernel, most of which is Python, with a question about it.
  if (function.purpose == Purpose::ask_kernel && python_ && thread.making_since) {
    interlude.python_making_ns +=
        std::max(call.entry - *thread.making_since, Nanos::zero()).count();
    thread.making_since = call.exit;
  }
  if (function.purpose == Purpose::make || function.purpose == Purpose::help) {
    interlude.has_chores = true;
    ChoreUse& use = interlude.chores[function.chore];
    use.calls_ns += (call.exit - call.entry).count();
    if (function.purpose == Purpose::make) {
      use.count += call.repeats;
      use.place = places_->of_call(call.function, thread.command_place);
      visit(thread, use.place, call);
      thread.making_since =
          function.chore == Chore::kernel ? std::optional(call.exit) : std::nullopt;
    }
  }
  thread.last_exit = call.exit;
  thread.folded = call.repeats > 1;
}

void CallMarker::on_enqueue_or_wait(const Call& call, Token token, Mark& mark) {
  Thread& it = thread_for(call.thread);
  if (call.command) {
    it.repeats = token == it.token ? std::min(it.repeats + 1, most_repeats_apart) : 0;
    it.command_place = places_->of_command(token, std::exchange(it.token, token), it.repeats);
    it.command = CommandId{commands_++};
    it.queue = call.command->queue;
    mark.token = token;
    mark.place = it.command_place;
    mark.command = *call.command;
    mark.waits = call.command->blocking;
  } else {
    mark.token = Token::none;
    mark.place = places_->of_call(call.function, it.command_place);
    mark.waits = call.finished == it.queue || std::ranges::count(call.awaited, it.command) > 0;
  }
  visit(it, mark.place, call);
  fill(it, call.entry, call.exit, mark);
}

bool CallMarker::on_poll(const CommandEnded& ended, Mark& mark) {
  Thread& it = threads_[current_];
  if (!it.polling_since) return false;
  mark.token = Token::none;
  mark.place = PlaceId::none;
  mark.waits = ended.command == it.command;
  fill(it, *it.polling_since, std::max(it.last_exit, *it.polling_since), mark);
  return true;
}

void CallMarker::on_site(const SiteSeen& seen) {
  using enum SiteSeen::Source;
  Thread& it = thread_for(seen.thread);
  python_ = python_ || seen.source == python || seen.source == later_python;
  if (seen.source != later_python) {
    places_->add_sighting(it.last.place, seen.site, seen.source);
    if (seen.source == python) it.last_python = it.last;
    if (seen.source != native_in_python) return;
    if (it.lineless.size() == most_lineless) it.lineless.erase(it.lineless.begin());
    it.lineless.push_back({it.last, it.last_python});
    return;
  }
  const HostTime now = seen.at - it.ever_left_out;
  for (const auto& [call, earlier] : it.lineless) {
    const bool earlier_is_nearer = call.entry - earlier.exit < now - call.exit;
    if (earlier_is_nearer && earlier.place != PlaceId::none) {
      places_->add_neighbour(call.place, earlier.place);
    } else {
      places_->add_sighting(call.place,
                            earlier_is_nearer ? earlier.line.value_or(seen.site) : seen.site,
                            later_python);
    }
  }
  it.last_python = {.entry = now, .exit = now, .line = seen.site};
  it.lineless.clear();
}

}  // namespace clgap
