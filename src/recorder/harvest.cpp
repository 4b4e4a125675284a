#include "recorder/harvest.hpp"

#include <utility>

namespace clgap::recorder {

void Harvester::List::append(HeldEvent* held) {
  held->next = nullptr;
  (last == nullptr ? first : last->next) = held;
  last = held;
  ++count;
}

HeldEvent* Harvester::reserve() {
  const Mutex::Lock lock(mutex_);
  if (free_ != nullptr) return std::exchange(free_, free_->next);
  return used_ < room_.size() ? &room_[used_++] : nullptr;
}

void Harvester::give_back(HeldEvent* first, HeldEvent* last) {
  const Mutex::Lock lock(mutex_);
  last->next = std::exchange(free_, first);
}

void Harvester::list_queue(Queue& queue) {
  if (std::exchange(queue.listed, true)) return;
  queue.next_holding = holding_.load(relaxed);
  holding_.store(&queue, relaxed);
}

void Harvester::hold(Queue& queue, HeldEvent* held) {
  held->next = nullptr;
  const Mutex::Lock lock(mutex_);
  (queue.last_held == nullptr ? queue.first_held : queue.last_held->next) = held;
  queue.last_held = held;
  queue.held.fetch_add(1, relaxed);
  list_queue(queue);
}

bool Harvester::read_if_ended(const HeldEvent& held, Writer& writer) {
  cl_int status = CL_COMPLETE;
  CLGAP_NEXT(clGetEventInfo)(held.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                             nullptr);
  if (status > CL_COMPLETE) return false;
  wire::EndedRecord record{{.status = static_cast<std::int16_t>(status), .stamp = writer.now()},
                           held.serial};
  bool stamped = status == CL_COMPLETE;
  for (cl_uint i = 0; i < record.stamps.size() && stamped; ++i) {
    stamped = CLGAP_NEXT(clGetEventProfilingInfo)(held.event, CL_PROFILING_COMMAND_QUEUED + i,
                                                  sizeof(cl_ulong), &record.stamps[i],
                                                  nullptr) == CL_SUCCESS;
  }
  if (stamped) {
    record.head.flags = wire::EndedRecord::has_stamps;
    // Stamps that make no sense must not get every launch of this name timed.
    const std::uint64_t duration_ns = record.stamps[3] - record.stamps[2];
    constexpr std::uint64_t day_ns = 86'400'000'000'000;
    sampler_->saw_duration(*held.name, duration_ns < day_ns ? duration_ns : 0);
  }
  writer.write(record);
  CLGAP_NEXT(clReleaseEvent)(held.event);
  return true;
}

void Harvester::harvest(Queue& queue, Writer& writer) {
  if (queue.held.load(relaxed) == 0) return;
  const KeepErrno keep;
  const Stamp begin = writer.now();
  // The list is taken out, because no lock may be held while the driver runs.
  List rest;
  bool in_order = false;
  {
    const Mutex::Lock lock(mutex_);
    rest = {std::exchange(queue.first_held, nullptr), std::exchange(queue.last_held, nullptr)};
    in_order = !queue.out_of_order;
  }
  List ended;
  List running;
  // On an out-of-order queue, a command that never ends must not hold back those behind it. Looking
  // past only so many keeps the cost of a harvest bounded.
  const std::uint32_t patience = in_order ? 1 : 256;
  const bool lets_go = lets_go_.load(relaxed) && queue.is_released();
  while (rest.first != nullptr && running.count < patience) {
    HeldEvent* held = std::exchange(rest.first, rest.first->next);
    const bool has_ended = read_if_ended(*held, writer);
    if (!has_ended && lets_go) CLGAP_NEXT(clReleaseEvent)(held->event);
    (has_ended || lets_go ? ended : running).append(held);
  }
  if (running.count > 0) {
    // Those just looked at go to the back, so that the next harvest reaches the others.
    List& front = in_order || rest.first == nullptr ? running : rest;
    const List& back = &front == &running ? rest : running;
    if (back.first != nullptr) std::exchange(front.last, back.last)->next = back.first;
    const Mutex::Lock lock(mutex_);
    front.last->next = std::exchange(queue.first_held, front.first);
    if (queue.last_held == nullptr) queue.last_held = front.last;
    list_queue(queue);
  }
  const Stamp end = writer.now();
  if (ended.count > 0) {
    queue.held.fetch_sub(ended.count, relaxed);
    give_back(ended.first, ended.last);
    sampler_->saw_harvest((end - begin) / ended.count);
  }
  writer.write(wire::WorkRecord{{.stamp = end}, begin});
}

void Harvester::harvest_listed(Writer& writer) {
  Queue* queue = nullptr;
  {
    const Mutex::Lock lock(mutex_);
    queue = holding_.exchange(nullptr, relaxed);
  }
  while (queue != nullptr) {
    Queue* following = nullptr;
    {
      const Mutex::Lock lock(mutex_);
      following = queue->next_holding;
      queue->listed = false;
    }
    harvest(*std::exchange(queue, following), writer);
  }
}

bool Harvester::holds(cl_event event) {
  const Mutex::Lock lock(mutex_);
  for (const Queue* queue = holding_.load(relaxed); queue != nullptr; queue = queue->next_holding) {
    for (const HeldEvent* held = queue->first_held; held != nullptr; held = held->next) {
      if (held->event == event) return true;
    }
  }
  return false;
}

}  // namespace clgap::recorder
