#include "base/interrupt.hpp"

#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <initializer_list>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/time.hpp"

namespace clgap {
namespace {

std::atomic<std::int64_t>& first_signal_ns() {
  static constinit std::atomic<std::int64_t> time{0};
  return time;
}

std::array<char, 400>& crash_note() {
  static constinit std::array<char, 400> note{};
  return note;
}

void on_interrupt(int number) {
  // `timeout` signals the process and then its group: two deliveries of one request.
  constexpr std::int64_t same_request_ns = 200'000'000;
  const std::int64_t now_ns = host_now().time_since_epoch().count();
  std::int64_t first_ns = 0;
  if (first_signal_ns().compare_exchange_strong(first_ns, now_ns)) {
    const int saved = errno;
    write_all(STDERR_FILENO,
              "\nclgap: finishing what is queued; interrupt again to lose the report\n");
    errno = saved;
    return;
  }
  if (now_ns - first_ns < same_request_ns) return;
  static_cast<void>(std::signal(number, SIG_DFL));
  static_cast<void>(std::raise(number));
}

}  // namespace

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int number : {SIGINT, SIGTERM}) sigaction(number, &action, nullptr);
}

void blame_crashes_on_kernels() {
  struct sigaction action{};
  action.sa_handler = [](int /*number*/) {
    write_all(
        STDERR_FILENO,
        "clgap: error: the driver crashed, most likely because one of the config's kernels went "
        "outside its buffers. Check \"global\" against their sizes, or run under Oclgrind.\n");
    write_all(STDERR_FILENO, crash_note().data());
    _exit(static_cast<int>(ExitStatus::driver));
  };
  for (const int number : {SIGSEGV, SIGBUS}) sigaction(number, &action, nullptr);
}

void note_for_crash(std::string_view doing) {
  const std::string line = "clgap: it was at " + std::string(doing.substr(0, 360)) + "\n";
  crash_note().at(line.copy(crash_note().data(), line.size())) = 0;
}

bool interrupted() { return first_signal_ns().load(std::memory_order_relaxed) != 0; }

}  // namespace clgap
