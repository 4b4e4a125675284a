#include "collect/job.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

/// The signals that end or poke a job. Those that stop it keep their usual effect on this process
/// too, so that a shell's job control works.
constexpr std::array passed_on{SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,  SIGUSR1,
                               SIGUSR2, SIGALRM, SIGXCPU, SIGWINCH, SIGCONT};

std::vector<char*> pointers_to(const std::vector<std::string>& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  // exec takes them as mutable, but changes none.
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Job::Job(const std::vector<std::string>& command, const std::vector<std::string>& environment) {
  const std::vector<char*> arguments = pointers_to(command);
  const std::vector<char*> variables = pointers_to(environment);
  sigemptyset(&watched_);
  for (const int number : passed_on) sigaddset(&watched_, number);
  sigaddset(&watched_, SIGCHLD);
  sigset_t mask{};
  sigprocmask(SIG_BLOCK, &watched_, &mask);
  const auto on_child = std::signal(SIGCHLD, SIG_DFL);

  // The pipe closes on a successful exec, and otherwise brings back errno.
  std::array<int, 2> ends{};
  pid_ = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (pid_ < 0) throw InputError("cannot start a process: " + errno_text() + ".");
  if (pid_ == 0) {
    static_cast<void>(std::signal(SIGCHLD, on_child));
    sigprocmask(SIG_SETMASK, &mask, nullptr);
    execvpe(arguments[0], arguments.data(), variables.data());
    const int error = errno;
    _exit(write(ends[1], &error, sizeof error) < 0 ? 126 : 127);
  }
  close(ends[1]);
  const Descriptor failure(ends[0]);
  // From here on, a full disk or a closed pipe is an error to report and no reason to die.
  for (const int number : {SIGXFSZ, SIGPIPE}) static_cast<void>(std::signal(number, SIG_IGN));
  int error = 0;
  if (read(failure.get(), &error, sizeof error) != sizeof error) return;
  waitpid(pid_, nullptr, 0);
  errno = error;
  throw StartError(error == ENOENT ? 127 : 126,
                   fmt::format("cannot run {}: {}.", in_quotes(command[0]), errno_text()));
}

bool Job::reached_the_program(const siginfo_t& info) const {
  if (info.si_code <= 0) return info.si_pid == pid_;
  // The terminal signals its whole foreground group. Only a hang-up goes to the session's leader
  // alone.
  const bool from_terminal = info.si_signo == SIGINT || info.si_signo == SIGQUIT ||
                             info.si_signo == SIGWINCH ||
                             (info.si_signo == SIGHUP && getsid(0) != getpid());
  return info.si_signo == SIGXCPU || (from_terminal && getpgid(pid_) == getpgrp());
}

bool Job::wait(Nanos time) {
  const auto seconds = std::chrono::duration_cast<std::chrono::seconds>(time);
  const timespec timeout{seconds.count(), (time - seconds).count()};
  siginfo_t info{};
  const int number = status_ ? -1 : sigtimedwait(&watched_, &info, &timeout);
  if (number == SIGCHLD) {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
  } else if (number > 0 && !reached_the_program(info)) {
    kill(pid_, number);
  }
  return status_.has_value();
}

bool Job::takes_stop_request() {
  sigset_t stops{};
  sigemptyset(&stops);
  for (const int number : {SIGINT, SIGTERM}) sigaddset(&stops, number);
  const timespec at_once{};
  return sigtimedwait(&stops, nullptr, &at_once) > 0;
}

std::optional<int> Job::signal() const {
  const int status = status_.value_or(0);
  return WIFSIGNALED(status) ? std::optional(WTERMSIG(status)) : std::nullopt;
}

int Job::end_likewise() const {
  const std::optional<int> number = signal();
  if (!number) return WEXITSTATUS(status_.value_or(0));
  // Our core dump would take the place of the program's.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  static_cast<void>(std::signal(*number, SIG_DFL));
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, *number);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  static_cast<void>(std::raise(*number));
  return 128 + *number;
}

}  // namespace clgap
