#pragma once

#include <CL/cl.h>

#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <source_location>
#include <vector>

#include "host_array.hpp"

namespace random_programs {

class Dice {
 public:
  explicit Dice(std::uint64_t seed)
      : engine_(static_cast<std::uint32_t>(seed * 2654435761U >> 3U)) {}
  std::size_t below(std::size_t limit) { return (engine_() >> 4U) % limit; }
  bool one_in(std::size_t count) { return below(count) == 0; }
  auto& among(auto& items) { return items[below(items.size())]; }

 private:
  std::minstd_rand engine_;
};

struct Queue;

/// What the program knows of a command that it has enqueued.
struct Command {
  Queue* queue = nullptr;
  cl_event event = nullptr;
  std::vector<Command*> after;
  bool is_done = false;
};

struct Queue {
  cl_command_queue handle = nullptr;
  bool in_order = true;
  std::vector<Command*> open;
};

/// Its uses follow one another, whether they read or write.
struct Resource {
  Command* last = nullptr;
};

struct Array : Resource {
  explicit Array(HostArray::Kind kind) : memory(kind) {}
  HostArray memory;
  Command* last_read = nullptr;
};

struct Buffer : Resource {
  cl_mem handle = nullptr;
  cl_mem part = nullptr;  // a sub-buffer over its first half, or null
  std::unique_ptr<HostArray> own_memory;
  unsigned char* view = nullptr;  // where the host sees it without a command
};

/// A program's objects, and the bookkeeping that keeps each of its steps valid OpenCL with one
/// possible result. All that the program can see goes into the digest.
class World {
 public:
  using Enqueue = std::function<cl_int(cl_command_queue, cl_uint, const cl_event*, cl_event*)>;
  static constexpr std::size_t bytes = HostArray::bytes;

  explicit World(Dice& dice);
  /// Waits for everything, and releases it if `tidily`.
  void end(bool tidily);

  /// Enqueues after the last uses of these, by whichever means the dice choose.
  Command& enqueue(Dice& dice, Queue& queue, const std::vector<Resource*>& uses,
                   const Enqueue& call, bool needs_event = false);
  Command& launch(Dice& dice, Queue& queue, cl_kernel kernel, Buffer& target, Buffer& source,
                  bool needs_event = false);
  /// By its event, by its queue, or by a later command.
  void await(Dice& dice, Command* command);
  void finish(Queue& queue);
  void note_done(Command& command);
  void make(Dice& dice, Queue& queue) const;
  void make(Dice& dice, Buffer& buffer);
  void unmake(Buffer& buffer);

  using Place = std::source_location;
  void see(std::uint64_t value, Place place = Place::current());
  void see(std::span<const unsigned char> content, Place place = Place::current());
  void check(cl_int status, Place place = Place::current()) {
    see(static_cast<std::uint32_t>(status), place);
    errors += status == CL_SUCCESS ? 0 : 1;
  }

  template <class Value>
  [[nodiscard]] Value ask_device(cl_device_info name) const {
    Value value{};
    clGetDeviceInfo(device, name, sizeof value, &value, nullptr);
    return value;
  }

  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  /// It takes the bytes of a small write at once, even if an earlier read has yet to bring them.
  bool is_nvidia = false;
  cl_context context = nullptr;
  cl_kernel mix = nullptr;
  cl_kernel say = nullptr;
  cl_kernel fail = nullptr;  // does so only on the lazy driver
  std::deque<Queue> queues;
  std::deque<Buffer> buffers;
  std::deque<Array> arrays;
  std::uint32_t iteration = 0;
  std::uint64_t digest = 1;
  int errors = 0;  // that the program did not ask for
  bool has_ended = false;
  static inline bool prints_trail = false;

 private:
  cl_kernel build(const char* source, const char* name) const;

  std::deque<Command> commands_;
};

}  // namespace random_programs
