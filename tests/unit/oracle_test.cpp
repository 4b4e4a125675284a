// The ledger against a brute-force oracle: random threads, queues and devices are simulated, and
// every single time step is classified straight from the definition of the classes.

#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <random>

#include "support/stream.hpp"

namespace clgap::test {
namespace {

constexpr std::size_t steps = 6000;
constexpr std::size_t device_count = 2;

class RandomWorld {
 public:
  /// One step of the simulation lasts `step_ns`.
  RandomWorld(std::uint64_t seed, std::int64_t step_ns) : random_(seed), step_ns_(step_ns) {
    stream_.add_device();
    queues_.resize(between(1, 4));
    for (std::size_t i = 1; i < queues_.size(); ++i) {
      queues_[i] = {.device = between(0, device_count - 1), .out_of_order = chance(30)};
      stream_.add_queue(static_cast<DeviceId>(queues_[i].device), queues_[i].out_of_order);
    }
    std::vector<std::size_t> clocks(between(1, 4));
    for (auto next = clocks.begin(); *next < steps - 2000;
         next = std::ranges::min_element(clocks)) {
      *next = act(*next + between(0, 30));
    }
    for (std::size_t queue = 0; queue < queues_.size(); ++queue) {
      clocks[0] = finish(queue, std::ranges::max(clocks) + 1);
    }
    deliver();
  }

  [[nodiscard]] Run analysed() const { return stream_.analyse(ns(steps)); }

  [[nodiscard]] Ledger oracle() const {
    Ledger ledger;
    for (std::size_t step = 0; step < steps; ++step) {
      const auto classes = all_of<LedgerClass>();
      const auto* first = std::ranges::find_if(classes, [&](LedgerClass kind) {
        return kind == LedgerClass::host || holds_[kind][step];
      });
      ledger[*first] += ns(step + 1) - ns(step);
    }
    return ledger;
  }

  [[nodiscard]] std::int64_t busy_ns(std::size_t device) const {
    std::int64_t total_ns = 0;
    for (std::size_t step = 0; step < steps; ++step) {
      if (busy_.at(device).at(step)) total_ns += ns(step + 1) - ns(step);
    }
    return total_ns;
  }

 private:
  using Steps = std::array<bool, steps>;
  struct Simulated {
    std::size_t entry, exit, queued, start, end;
    CommandType type;
    bool stamped;
    CommandId id{};
  };
  struct Queue {
    std::size_t device = 0;
    bool out_of_order = false;
    bool used = false;
    std::size_t last_exit = 0;
    std::vector<std::size_t> running;
  };
  struct Delivery {
    std::size_t entry, exit;
    std::function<void()> send;
  };

  std::size_t between(std::size_t low, std::size_t high) {
    return std::uniform_int_distribution(low, high)(random_);
  }
  bool chance(std::size_t percent) { return between(0, 99) < percent; }
  [[nodiscard]] std::int64_t ns(std::size_t step) const {
    // Uneven, or the steps would look like the ticks of a coarse clock.
    return (static_cast<std::int64_t>(step) * step_ns_) +
           static_cast<std::int64_t>(step * step % 7);
  }
  static void mark(Steps& truth, std::size_t begin, std::size_t end) {
    for (std::size_t step = begin; step < end; ++step) truth.at(step) = true;
  }

  /// One thread does one thing, and returns when it is free again.
  std::size_t act(std::size_t now) {
    const std::size_t queue = between(0, queues_.size() - 1);
    const std::size_t what = between(0, 9);
    // Calls on one queue do not overlap, so that what a wait covers is not a race.
    if (what < 5) return enqueue(queue, std::max(now, queues_[queue].last_exit + 1));
    if (what < 7) return finish(queue, std::max(now, queues_[queue].last_exit + 1));
    const std::size_t exit = now + between(1, 25);
    constexpr std::array kinds{LedgerClass::api, LedgerClass::build, LedgerClass::profiler};
    const LedgerClass kind = kinds.at(what - 7);
    mark(holds_[kind], now, exit);
    deliveries_.push_back({now, exit, [=, this] {
                             if (kind == LedgerClass::profiler)
                               return stream_.add(ProfilerWork{at(ns(now)), at(ns(exit))});
                             stream_.call(
                                 kind == LedgerClass::api ? CallRole::api : CallRole::build,
                                 ns(now), ns(exit));
                           }});
    return exit;
  }

  std::size_t enqueue(std::size_t index, std::size_t entry) {
    Queue& queue = queues_[index];
    // The calls of no length pin the clocks to each other exactly, in every batch.
    const bool instant = step_ns_ > 1000 || !queue.used || chance(40);
    Simulated command{.entry = entry, .exit = entry + (instant ? 0 : between(1, 12))};
    command.queued = between(entry, command.exit);
    command.start = command.queued + between(1, 15);
    for (const std::size_t ahead : queue.running) {
      if (!queue.out_of_order) command.start = std::max(command.start, commands_[ahead].end);
    }
    command.end = command.start + between(1, 20);
    constexpr std::array types{CommandType::kernel, CommandType::read, CommandType::fill};
    command.type = types.at(between(0, types.size() - 1));
    command.stamped = !std::exchange(queue.used, true) || !chance(10);
    mark(holds_[LedgerClass::enqueue], entry, command.exit);
    const std::size_t number = commands_.size();
    commands_.push_back(command);
    queue.running.push_back(number);
    queue.last_exit = command.exit + 1;
    deliveries_.push_back({entry, command.exit, [=, this] {
                             const Command info{static_cast<QueueId>(index),
                                                stream_.name("command"), 0, command.type, true};
                             commands_[number].id =
                                 stream_.enqueue(info, ns(entry), ns(command.exit));
                           }});
    return command.exit;
  }

  std::size_t finish(std::size_t index, std::size_t entry) {
    Queue& queue = queues_[index];
    const std::vector<std::size_t> awaited = std::exchange(queue.running, {});
    std::size_t all_ended = entry;
    for (const std::size_t number : awaited) all_ended = std::max(all_ended, commands_[number].end);
    const std::size_t exit = all_ended + between(1, 8);
    mark(holds_[LedgerClass::completion], all_ended, exit);
    for (const std::size_t number : awaited) {
      const Simulated& command = commands_[number];
      if (!command.stamped) {
        mark(holds_[LedgerClass::unknown], command.entry, exit);
        continue;
      }
      const bool kernel = command.type == CommandType::kernel;
      mark(holds_[LedgerClass::dispatch], command.queued, command.start);
      mark(holds_[kernel ? LedgerClass::kernel : LedgerClass::transfer], command.start,
           command.end);
      mark(busy_.at(queue.device), command.start, command.end);
    }
    queue.last_exit = exit;
    deliveries_.push_back({entry, exit, [=, this] {
                             stream_.finish(ns(entry), ns(exit), static_cast<QueueId>(index));
                             for (const std::size_t number : awaited) {
                               const Simulated& it = commands_[number];
                               if (it.stamped)
                                 stream_.ended(it.id, ns(it.queued), ns(it.start), ns(it.end),
                                               ns(exit));
                               if (!it.stamped) stream_.add(CommandEnded{it.id, at(ns(exit))});
                             }
                           }});
    return exit;
  }

  void deliver() {
    std::ranges::stable_sort(deliveries_, {}, &Delivery::exit);
    for (auto next = deliveries_.begin(); next != deliveries_.end(); ++next) {
      const auto earliest = std::ranges::min_element(next, deliveries_.end(), {}, &Delivery::entry);
      if (chance(20)) stream_.add(Progress{at(ns(earliest->entry))});
      next->send();
    }
  }

  std::mt19937_64 random_;
  std::int64_t step_ns_;
  Stream stream_;
  std::vector<Queue> queues_;
  std::vector<Simulated> commands_;
  std::vector<Delivery> deliveries_;
  EnumArray<LedgerClass, Steps> holds_;
  std::array<Steps, device_count> busy_{};
};

TEST(Oracle, ledger_and_device_time_equal_a_step_by_step_count) {
  Ledger seen;
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const RandomWorld world(seed, 1000);
    const clgap::Run run = world.analysed();
    ASSERT_EQ(run.ledger.values, world.oracle().values) << "seed " << seed;
    for (std::size_t device = 0; device < device_count; ++device) {
      ASSERT_EQ(run.devices[device].busy_ns, world.busy_ns(device)) << "seed " << seed;
    }
    for (const LedgerClass kind : all_of<LedgerClass>()) seen[kind] += run.ledger[kind];
  }
  for (const LedgerClass kind : all_of<LedgerClass>()) EXPECT_GT(seen[kind], 0) << name_of(kind);
}

TEST(Oracle, holds_when_time_is_closed_piece_by_piece) {
  // These worlds last half a minute, so the analyser fits and closes them second by second.
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const RandomWorld world(seed, 5'000'000);
    const clgap::Run run = world.analysed();
    ASSERT_EQ(run.ledger.values, world.oracle().values)
        << "seed " << seed << testing::PrintToString(reason_ids(run));
  }
}

}  // namespace
}  // namespace clgap::test
