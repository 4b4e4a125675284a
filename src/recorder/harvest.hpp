#pragma once

#include <array>

#include "recorder/queues.hpp"
#include "recorder/sampler.hpp"

namespace clgap::recorder {

struct HeldEvent {
  cl_event event;
  wire::Serial serial;
  Name* name;
  HeldEvent* next;
};

/// Holds the events of timed commands, and reads their stamps once they have ended. It only polls:
/// it never waits, flushes or sets a callback.
class Harvester {
 public:
  explicit Harvester(Sampler& sampler) : sampler_(&sampler) {}

  /// Tens of thousands of live events have exhausted hosts of NVIDIA's driver.
  static constexpr std::uint32_t most_held = 8192;

  /// Room for one event, or null. It must go to `hold` or `give_back`.
  HeldEvent* reserve();
  void give_back(HeldEvent* first, HeldEvent* last);
  /// Takes over one reference to the event.
  void hold(Queue& queue, HeldEvent* held);

  void harvest(Queue& queue, Writer& writer);
  void harvest_all(Writer& writer) {
    if (holding_.load(relaxed) != nullptr) harvest_listed(writer);
  }

  bool holds(cl_event event);

  /// An event keeps its context alive. Once a program waits for a context's end, the commands that
  /// still run when it releases their queue go without stamps.
  void let_go_of_released_queues(Writer& writer) {
    lets_go_.store(true, relaxed);
    harvest_all(writer);
  }

 private:
  struct List {
    HeldEvent* first = nullptr;
    HeldEvent* last = nullptr;
    std::uint32_t count = 0;

    void append(HeldEvent* held);
  };

  void harvest_listed(Writer& writer);
  bool read_if_ended(const HeldEvent& held, Writer& writer);
  void list_queue(Queue& queue);

  Sampler* sampler_;
  Mutex mutex_;
  std::atomic<Queue*> holding_ = nullptr;  // the queues that may hold events
  std::atomic<bool> lets_go_ = false;
  HeldEvent* free_ = nullptr;
  std::uint32_t used_ = 0;
  std::array<HeldEvent, most_held> room_;
};

}  // namespace clgap::recorder
