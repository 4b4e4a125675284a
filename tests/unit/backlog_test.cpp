#include <gtest/gtest.h>

#include "collect/backlog.hpp"
#include "collect/spool.hpp"
#include "support/stream.hpp"

namespace clgap {
namespace {

constexpr std::int64_t event_count = 200'000;

struct Counter final : EventSink {
  void consume(const Event& event) override {
    in_order = in_order && std::get<Progress>(event).until == test::at(seen++);
  }
  std::int64_t seen = 0;
  bool in_order = true;
};

/// How many events had to be passed on although the backlog was told to hold them.
std::int64_t passed_on_early(const QueueRoom& room) {
  Counter sink;
  Backlog backlog(sink, room);
  backlog.hold(true);
  for (std::int64_t i = 0; i < event_count; ++i) backlog.consume(Progress{test::at(i)});
  const std::int64_t early = sink.seen;
  EXPECT_EQ(backlog.events(), event_count - early);
  while (backlog.release_some()) {
  }
  EXPECT_EQ(sink.seen, event_count);
  EXPECT_TRUE(sink.in_order);
  return early;
}

TEST(Backlog, what_its_memory_cannot_hold_waits_in_a_nameless_file) {
  const Spool spool;
  const std::filesystem::path folder = spool.path() / "backlog";
  std::filesystem::create_directory(folder);
  EXPECT_EQ(passed_on_early({.memory_bytes = 1, .folder = folder, .spared_bytes = 0}), 0);
  EXPECT_TRUE(std::filesystem::is_empty(folder));
}

TEST(Backlog, without_room_on_disk_the_sink_must_keep_up_and_loses_nothing) {
  const Spool spool;
  EXPECT_GT(passed_on_early({.memory_bytes = 1}), 0);
  EXPECT_GT(passed_on_early({.memory_bytes = 1, .folder = spool.path() / "absent"}), 0);
  EXPECT_GT(
      passed_on_early({.memory_bytes = 1, .folder = spool.path(), .spared_bytes = UINT64_MAX}), 0);
  EXPECT_GT(passed_on_early(
                {.memory_bytes = 1, .folder = spool.path(), .file_bytes = 1, .spared_bytes = 0}),
            0);
}

}  // namespace
}  // namespace clgap
