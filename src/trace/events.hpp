#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/device_info.hpp"
#include "base/enums.hpp"
#include "base/time.hpp"

// The event stream of one process.
//
// It begins with RunStarted and, unless it was cut, ends with RunEnded. Names, devices, queues and
// commands are numbered from 0 in their order of appearance, and appear before they are referred
// to. Calls come roughly in the order of their returns; only Progress makes a promise about time.
namespace clgap {

enum class NameId : std::uint32_t {};
enum class DeviceId : std::uint32_t {};
enum class QueueId : std::uint32_t {};
enum class ThreadId : std::uint32_t {};
enum class CommandId : std::uint64_t {};

/// A reading of a device's clock, exactly as the driver gave it.
enum class Ticks : std::uint64_t {};

/// Signed, so that stamps out of order give a negative distance and not one near 2^64.
constexpr Nanos operator-(Ticks later, Ticks earlier) {
  return Nanos(static_cast<std::int64_t>(static_cast<std::uint64_t>(later) -
                                         static_cast<std::uint64_t>(earlier)));
}

enum class CommandType : std::uint8_t {
  kernel,
  write,
  read,
  copy,
  fill,
  map,
  unmap,
  marker,
  other
};
constexpr auto enum_names(CommandType /*tag*/) {
  return names("kernel", "write", "read", "copy", "fill", "map", "unmap", "marker", "other");
}

/// Whether a command of this type keeps the device busy from START to END.
constexpr bool does_work(CommandType type) {
  return type != CommandType::marker && type != CommandType::other;
}

enum class CallRole : std::uint8_t {
  api,
  enqueue,
  wait,
  build,
  release,  // sets a user event, which may release held commands
};
constexpr auto enum_names(CallRole /*tag*/) {
  return names("api", "enqueue", "wait", "build", "release");
}

struct RunStarted {
  std::string name;
  std::string host;
  std::int64_t pid = 0;
  std::optional<std::int64_t> rank;
  HostTime at;      // where wall time begins
  Nanos startup{};  // from the start of the process to `at`

  bool operator==(const RunStarted&) const = default;
};

struct NameDefined {
  std::string text;

  bool operator==(const NameDefined&) const = default;
};

struct DeviceDefined {
  DeviceInfo info;

  bool operator==(const DeviceDefined&) const = default;
};

struct QueueDefined {
  DeviceId device{};
  bool out_of_order = false;

  bool operator==(const QueueDefined&) const = default;
};

struct Command {
  QueueId queue{};
  NameId name{};
  std::uint64_t bytes = 0;
  CommandType type = CommandType::other;
  bool timed = false;     // its stamps will follow in a CommandEnded
  bool blocking = false;  // the enqueue call waited for it
  bool held = false;      // it depends on a user event that was not set yet
  bool fence = false;     // it follows all before it, even on an out-of-order queue

  bool operator==(const Command&) const = default;
};

struct Call {
  HostTime entry;
  HostTime exit;
  ThreadId thread{};
  NameId function{};
  CallRole role = CallRole::api;
  std::int32_t status = 0;
  std::optional<Command> command;   // what the call enqueued
  std::optional<QueueId> finished;  // the queue that it waited for
  std::vector<CommandId> awaited;   // what a wait waited for, or what `command` depends on

  bool operator==(const Call&) const = default;
};

struct Stamps {
  Ticks queued{};
  Ticks submit{};
  Ticks start{};
  Ticks end{};

  bool operator==(const Stamps&) const = default;
};

struct CommandEnded {
  CommandId command{};
  HostTime seen;            // it had ended by then
  std::int32_t status = 0;  // negative if it failed
  std::optional<Stamps> stamps;

  bool operator==(const CommandEnded&) const = default;
};

/// clgap's own code ran in the job.
struct ProfilerWork {
  HostTime begin;
  HostTime end;

  bool operator==(const ProfilerWork&) const = default;
};

/// Time that is no part of the run.
struct Pause {
  HostTime begin;
  HostTime end;

  bool operator==(const Pause&) const = default;
};

/// Records that could not be kept, and the time in which they fell.
struct Loss {
  HostTime begin;
  HostTime end;
  std::uint64_t records = 0;

  bool operator==(const Loss&) const = default;
};

/// Every call, pause, loss and piece of profiler work that began before `until` has been sent.
struct Progress {
  HostTime until;

  bool operator==(const Progress&) const = default;
};

struct RunEnded {
  HostTime at;
  std::optional<Nanos> cpu;
  bool complete = true;

  bool operator==(const RunEnded&) const = default;
};

using Event = std::variant<RunStarted, NameDefined, DeviceDefined, QueueDefined, Call, CommandEnded,
                           ProfilerWork, Pause, Loss, Progress, RunEnded>;

class EventSink {
 public:
  EventSink() = default;
  EventSink(const EventSink&) = delete;
  EventSink& operator=(const EventSink&) = delete;
  EventSink(EventSink&&) = delete;
  EventSink& operator=(EventSink&&) = delete;
  virtual ~EventSink() = default;

  virtual void consume(const Event& event) = 0;
};

}  // namespace clgap
