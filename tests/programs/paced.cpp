#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <thread>

#include "rig.hpp"

namespace scenarios {
namespace {

/// The next letter of standard input: 0 if none has come in time, and 'q' at its end.
char order(int wait_ms) {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  if (poll(&input, 1, wait_ms) != 1) return 0;
  char letter = 0;
  return read(STDIN_FILENO, &letter, 1) == 1 ? letter : 'q';
}

void hang_until_told(const Rig& rig) {
  cl_event gate = clCreateUserEvent(rig.context, nullptr);
  rig.launch(nullptr, gate);
  const std::jthread opener([gate] {
    order(-1);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
  });
  check(clFinish(rig.queue));
}

}  // namespace

/// Three launches and a read, `rate` times a second, until its input ends. An 's' there makes it
/// sleep until the next letter, and an 'h' hang in clFinish. It prints what it did.
void paced(int rate) {
  using Clock = std::chrono::steady_clock;
  const Rig rig;
  std::puts("ready");
  static_cast<void>(std::fflush(stdout));
  unsigned launches = 0;
  unsigned iterations = 0;
  cl_uint counted = 0;
  Clock::duration at_work{};
  Clock::time_point next = Clock::now();
  for (char letter = 0; letter != 'q'; letter = order(0)) {
    if (letter == 's') order(-1);
    if (letter == 'h') {
      hang_until_told(rig);
      ++launches;
    }
    if (letter != 0) next = Clock::now();
    const Clock::time_point begin = Clock::now();
    for (int i = 0; i < 3; ++i, ++launches) rig.launch();
    counted = Rig::count_in(rig.queue, rig.buffer);
    ++iterations;
    at_work += Clock::now() - begin;
    std::this_thread::sleep_until(next += std::chrono::nanoseconds(1'000'000'000 / rate));
  }
  std::printf(R"({"iterations": %u, "commands": %u, "right": %d, "work_ns": %ld})"
              "\n",
              iterations, launches + iterations, static_cast<int>(counted == launches),
              at_work.count());
}

}  // namespace scenarios
