#include "daemon/daemon.hpp"

#include <malloc.h>
#include <poll.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/signalfd.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/text.hpp"
#include "collect/stamp_scale.hpp"
#include "daemon/routes.hpp"
#include "daemon/watch_list.hpp"
#include "wire/settings.hpp"

namespace clgap {
namespace {

using namespace std::chrono_literals;

/// Readable once the daemon is to stop.
Descriptor stop_signals() {
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
  sigset_t signals{};
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    // As under nohup.
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (number != SIGHUP || action.sa_handler != SIG_IGN) sigaddset(&signals, number);
  }
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  return Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

void prepare_process() {
  StampScale::start_measuring();
  // A scheduled cycle is no job.
  unsetenv(wire::spool_variable);
  // Each short-lived thread would otherwise leave an arena behind.
  mallopt(M_ARENA_MAX, 2);
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

std::optional<std::string> token_for(const StateFolder& state, const DaemonConfig& config) {
  if (config.token_file) return token_in(*config.token_file);
  if (std::optional<std::string> token = token_in_environment()) return token;
  if (config.listen.is_loopback()) return std::nullopt;
  spdlog::info("beyond loopback, all but /metrics and /healthz needs the token in {}",
               in_quotes(state.token().string()));
  return state.own_token();
}

}  // namespace

void run_daemon(const StateFolder& state, const DaemonConfig& config) {
  const Descriptor stop = stop_signals();
  prepare_process();
  const Descriptor lock = state.take();
  History history(state.history(), History::Access::daemon);
  const std::filesystem::path folder = config.reports.value_or(state.reports());
  ReportWriter reports(history, folder, state.reports(), config.retention);
  SpoolScan spool(state.spool());
  WatchList jobs(config, spool, history, reports);
  Scheduler scheduler(config.schedule,
                      folder / ("cycle-" + as_file_name(config.host.substr(0, 32)) + "-"));
  Routes routes(history, token_for(state, config));
  HttpServer server(config.listen,
                    [&routes](const HttpRequest& request) { return routes.answer(request); });
  // Only `top` needs it, and on a full disk the daemon is what frees the pools.
  Complaint().attempt(
      [&] { OutputFile::replacing(state.address()).write(server.address().text() + "\n"); });
  spdlog::info("listening on http://{}; jobs report here after: eval \"$(clgap env --state {})\"",
               server.address().text(), shell_word(state.path().string()));

  std::array<pollfd, 2> events{{{stop.get(), POLLIN, 0}, {spool.descriptor(), POLLIN, 0}}};
  HostTime next_scan;
  while (events[0].revents == 0) {
    if (events[1].revents != 0 || jobs.has_waiting_pools() || host_now() >= next_scan) {
      jobs.adopt();
      server.end_slow_connections();
      next_scan = host_now() + (spool.descriptor() < 0 ? 200ms : 1s);
    }
    Nanos wait = std::min(jobs.step(), next_scan - host_now());
    if (scheduler.tick(jobs.statuses()) || jobs.has_news()) {
      Board board = jobs.board();
      board.cycles = scheduler.states();
      routes.show(std::move(board));
    }
    routes.beat();
    if (scheduler.is_running()) wait = std::min<Nanos>(wait, 100ms);
    if (jobs.has_waiting_pools()) wait = {};
    poll(events.data(), events.size(),
         static_cast<int>(
             std::chrono::ceil<std::chrono::milliseconds>(std::max(wait, Nanos::zero())).count()));
  }

  const HostTime begin = host_now();
  jobs.adopt();
  jobs.save_all(begin + 1200ms);
  std::error_code ignored;
  std::filesystem::remove(state.address(), ignored);
  if (reports.wait_until(begin + 1800ms)) return;
  // Its thread may be stuck on a shared disk. The history has it all, and a successor writes the
  // rest.
  spdlog::warn("there was no time to write every report file; the history has them");
  _exit(0);
}

}  // namespace clgap
