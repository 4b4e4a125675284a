#include "analysis/commands/command_placer.hpp"

#include <algorithm>
#include <utility>

#include "base/amd.hpp"
#include "base/tables.hpp"

namespace clgap {

void CommandPlacer::add_device(const DeviceInfo& info) {
  devices_.push_back({.info = info, .aligner = TimestampAligner(info)});
  validators_.emplace_back(info);
}

[[gnu::noinline]] void CommandPlacer::validate(std::span<TrackedCommand* const> group) {
  for (std::uint32_t device = 0; device < validators_.size(); ++device) {
    cases_.clear();
    for (TrackedCommand* member : group) {
      TrackedCommand& command = *member;
      if (!command.stamps || command.status < 0) continue;
      const QueueDefined& queue = tracker_->queue(command.command.queue);
      if (queue.device != DeviceId{device}) continue;
      const bool ended_at_once =
          devices_[device].aligner.align(command, *command.stamps, suspends_);
      cases_.push_back({&command, *command.stamps, !queue.out_of_order, ended_at_once,
                        tracker_->first_release(command)});
    }
    if (!cases_.empty()) validators_[device].validate(cases_);
  }
}

void CommandPlacer::place_work(const TrackedCommand& command, Device& device, bool counted) {
  const Placement& placement = command.placement;
  const Span span{placement.start, placement.end, command.row_id, command.sample};
  spans_->add(command.command.type == CommandType::kernel ? Layer::kernel : Layer::transfer, span);
  device.work.news.add(span);
  device.work_or_unknown.news.add(span);
  device.measured = true;
  // An error in the offset moves time between classes only where the device starts from idle.
  if (counted && (!placement.is_located || placement.queued > device.last_end))
    clock_error_ += placement.error;
  device.last_end = std::max(device.last_end, placement.end);

  if (!is_fair_sample(placement) || command.sample.stratum == Stratum::long_wait) return;
  Queue& queue = queues_[index_of(command.command.queue)];
  if (placement.is_located) {
    const Nanos latency = std::max(placement.start - command.entry, Nanos(1));
    queue.latency = queue.latency == Nanos::zero()
                        ? latency
                        : std::min(latency, queue.latency + queue.latency / 64);
  }
  Nanos& turnaround = turnarounds_[index_of(command.row_id)];
  const HostTime its_turn =
      command.sample.stratum == Stratum::stream
          ? placement.start
          : std::clamp(queue.last_end, std::min(command.entry, placement.start), placement.start);
  const Nanos fault = placement.is_located ? Nanos::zero() : placement.error;
  turnaround = std::max({placement.end + fault - its_turn, turnaround - turnaround / 8, Nanos(1)});
  queue.last_end = std::max(queue.last_end, placement.end);
  // All before it have ended too, however far the allowances for them have run ahead.
  if (command.sample.stratum == Stratum::stream && placement.is_located &&
      !tracker_->queue(command.command.queue).out_of_order)
    queue.surely_free = placement.end;
}

void CommandPlacer::assume_idle_until(HostTime next_launch, Queue& queue) {
  // Shorter pauses come so often in a stream that its samples cover them.
  constexpr Nanos rare_pause = std::chrono::milliseconds(1);
  const Span last = std::exchange(queue.streamed, {});
  const Nanos pause = std::min(next_launch, last.end) - last.begin;
  if (pause >= rare_pause) row_at(assumed_idle_ns_, index_of(last.row_id)) += as_double(pause);
}

void CommandPlacer::place_outstanding(const TrackedCommand& command, Layer layer, HostTime free,
                                      bool counted) {
  // The host learns of the end only when it waits, which may be much later. Past twice the time
  // that timed launches took, the command is taken to have ended: a stall of the host stays a
  // stall.
  Queue& queue = queues_[index_of(command.command.queue)];
  HostTime& surely_free = queue.surely_free;
  const Nanos allowance = 2 * turnarounds_[index_of(command.row_id)];
  const bool streams = command.sample.stratum == Stratum::stream;
  // The turnaround of a launch in a stream leaves out the time until it starts.
  const Nanos latency = streams ? 2 * queue.latency : Nanos{};
  surely_free = std::min(std::max(surely_free, std::max(free, command.exit) + latency) + allowance,
                         command.done);
  spans_->add(layer, {free, surely_free, command.row_id, command.sample});
  const HostTime assumed_from = std::max(surely_free, queue.assumed_until);
  const HostTime assumed_until = std::min(command.awaited, command.done);
  if (streams && counted) queue.streamed = {surely_free, assumed_until, command.row_id};
  if (counted && !streams && assumed_from < assumed_until) {
    const bool borne_out = layer == Layer::sampled && command.placement.end <= surely_free;
    const double share =
        layer == Layer::untimed ? 1 : -command.sample.weight() * static_cast<double>(borne_out);
    row_at(assumed_idle_ns_, index_of(command.row_id)) +=
        share * as_double(assumed_until - assumed_from);
    queue.assumed_until = assumed_until;
  }
  if (surely_free < command.done && command.awaited < command.done) {
    spans_->add(layer, {std::max(surely_free, command.awaited), command.done, command.row_id,
                        command.sample});
  }
}

void CommandPlacer::place_dispatch(const TrackedCommand& command, HostTime free,
                                   HostTime device_free) {
  const Placement& placement = command.placement;
  const bool works = does_work(command.command.type);
  const Span span{std::max(placement.queued, free), works ? placement.start : placement.end,
                  command.row_id};
  spans_->add(Layer::dispatch, span);
  if (!works) return;
  const HostTime ready = std::max(free, command.exit);
  const bool began_in_wait = command.awaited <= placement.start;
  if (began_in_wait && command.awaited - ready >= least_unflushed)
    spans_->add(Layer::unflushed, {ready, command.awaited, command.row_id});
  if (!command.command.first_launch) return;
  // One that starts as soon as it is waited for was only not flushed.
  const HostTime its_turn = std::max(span.begin, device_free);
  if (span.end - (began_in_wait ? std::max(its_turn, command.awaited) : its_turn) >=
      shortest_compile)
    spans_->add(Layer::compiling_dispatch, {its_turn, span.end, command.row_id});
}

bool CommandPlacer::place(const TrackedCommand& command, bool counted) {
  const Placement& placement = command.placement;
  const QueueId queue = command.command.queue;
  Device& device = devices_.at(index_of(tracker_->queue(queue).device));
  assume_idle_until(command.entry, row_at(queues_, index_of(queue)));
  const Nanos turnaround = row_at(turnarounds_, index_of(command.row_id));
  const bool works = does_work(command.command.type);
  device.used = device.used || works;
  tracker_->settle(command, placement.is_located ? placement.end : command.done);
  const HostTime device_free = device.last_end;
  if (placement.has_span && works) place_work(command, device, counted);

  if (placement.is_located) {
    const HostTime free = tracker_->released(command, placement.start).value_or(command.entry);
    spans_->add(Layer::held, {command.entry, free, command.row_id});
    // On AMD's driver a marker never reaches the device. With no END to copy it gets the time of
    // the next flush, and the host's work until then is no dispatch.
    if (works || !is_amd(device.info)) place_dispatch(command, free, device_free);
    if (command.sample.is_of_window()) place_outstanding(command, Layer::sampled, free, counted);
    return false;
  }
  if (command.done == TrackedCommand::not_known) return false;
  // A held command that no wait covered and nothing released never became outstanding.
  const HostTime never = command.reported || command.wait ? command.entry : command.done;
  const HostTime free = tracker_->released(command, command.done).value_or(never);
  if (command.wait) spans_->add(Layer::held, {command.entry, free, command.row_id});
  if (!command.command.timed && (!works || turnaround > Nanos::zero())) {
    // The estimate goes by counts, which leave out a command from before the part that is reported.
    if (works) place_outstanding(command, counted ? Layer::untimed : Layer::unknown, free, counted);
    return works;
  }
  // A marker on another clock says no more than an untimed one. What it waited for has its own
  // time.
  if (!works && placement.fault == TimingFault::two_clocks) return false;
  if (command.sample.is_of_window() && is_fair_sample(placement))
    place_outstanding(command, Layer::sampled, free, counted);
  const Span span{free, command.done, command.row_id};
  spans_->add(Layer::unknown, span);
  if (!placement.has_span && works) device.work_or_unknown.news.add(span);
  return false;
}

void CommandPlacer::add_loss(const Span& span) {
  for (Device& device : devices_) device.work_or_unknown.news.add(span);
}

void CommandPlacer::close(HostTime from, HostTime until) {
  for (Device& device : devices_) {
    device.work.close(from, until);
    device.work_or_unknown.close(from, until);
  }
}

void CommandPlacer::summarise(Summary& summary) const {
  summary.clock_error_ns = clock_error_.count();
  for (std::size_t row = 0; row < assumed_idle_ns_.size(); ++row)
    summary.commands[row].assumed_idle_ns = assumed_idle_ns_[row];
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    const Device& device = devices_[i];
    summary.devices.push_back(
        {.info = device.info,
         .clock = validators_[i].quality(),
         .clock_steps = validators_[i].clock_steps() - device.cleared_steps,
         .wrong_scale = validators_[i].wrong_scale(),
         .busy_ns = device.work.time.count(),
         .unknown_ns = (device.work_or_unknown.time - device.work.time).count(),
         .used = device.used,
         .measured = device.measured});
  }
}

void CommandPlacer::clear() {
  clock_error_ = {};
  assumed_idle_ns_.clear();
  for (std::size_t i = 0; i < devices_.size(); ++i) {
    devices_[i].work.time = devices_[i].work_or_unknown.time = {};
    devices_[i].cleared_steps = validators_[i].clock_steps();
  }
}

}  // namespace clgap
