#include "collect/collector.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "analysis/analyser.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "collect/backlog.hpp"
#include "collect/pool_drain.hpp"

namespace clgap {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

/// A pool holds a quarter of a second of the fastest job, so these waits leave a wide margin.
constexpr Nanos idle_wait = 20ms;
constexpr Nanos busy_wait = 2ms;
constexpr std::size_t busy_chunks = 32;
/// What a killed collector can lose.
constexpr Nanos flush_interval = 250ms;
constexpr Nanos summary_interval = 1s;
constexpr std::size_t most_warnings = 20;

}  // namespace

class Collector::Source final : public EventSink {
 public:
  Source(MappedPool pool, TraceWriter& trace, std::size_t position)
      : writer(trace.add_run()), index(position), drain(std::move(pool), *this) {}

  void consume(const Event& event) override {
    writer->consume(event);
    backlog.consume(event);
  }

  Analyser analyser;
  Backlog backlog{analyser};
  std::unique_ptr<RunWriter> writer;
  std::size_t index;
  HostTime next_flush;
  HostTime next_summary;
  bool seen_dead = false;
  PoolDrain drain;  // last: it sends an event at once
};

Collector::Collector(fs::path spool, TraceWriter& trace,
                     std::function<std::string(const Run&)> summarise)
    : spool_(std::move(spool)), trace_(&trace), summarise_(std::move(summarise)) {
  StampScale::start_measuring();
}

Collector::~Collector() = default;

void Collector::warn(std::string text) {
  if (warnings_.size() == most_warnings) return;
  trace_->write(BlockKind::warning, 0, text);
  warnings_.push_back(std::move(text));
}

void Collector::find_pools() {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::directory_iterator entry(spool_, error), end; !error && entry != end;
       entry.increment(error)) {
    files.push_back(entry->path());
  }
  std::ranges::sort(files);
  for (const fs::path& file : files) {
    const std::string suffix = file.extension();
    if (suffix.starts_with(wire::failure_suffix)) {
      const int cause = std::atoi(&suffix[std::string_view(wire::failure_suffix).size()]);
      warn(fmt::format(
          "A process was not recorded, because its pool could not be made in {}: {}. "
          "Set CLGAP_TMPDIR to a local folder with more room.",
          in_quotes(spool_.parent_path().string()), std::generic_category().message(cause)));
    } else if (suffix == wire::pool_suffix) {
      try {
        sources_.emplace_back(MappedPool(file), *trace_, runs_.size());
        runs_.emplace_back();
      } catch (const InputError& failure) {
        warn(fmt::format("A process was not recorded: {}", failure.what()));
      }
    } else {
      continue;
    }
    // The mappings keep a pool alive, and nothing is left behind whoever is killed.
    fs::remove(file, error);
  }
}

void Collector::write_summary(Source& source, Run run) {
  // A reader gets the ledger over time from the summaries' differences.
  run.over_time.clear();
  source.writer->write_summary(summarise_(run));
}

void Collector::end(Source& source, bool complete, std::optional<int> signal) {
  source.drain.finish(complete, signal);
  while (source.backlog.release_some()) {
  }
  runs_[source.index] = source.analyser.finish();
  if (source.writer->capped()) write_summary(source, runs_[source.index]);
}

Nanos Collector::poll() {
  const HostTime now = host_now();
  const bool housekeeping = now >= next_search_;
  if (housekeeping) {
    find_pools();
    next_search_ = now + idle_wait / 2;
  }
  Nanos wait = idle_wait;
  for (auto source = sources_.begin(); source != sources_.end();) {
    const MappedPool& pool = source->drain.pool();
    // The first process gets one more turn: if it has ended, and not called exec, `finish` comes
    // before that and knows its signal.
    const bool dying = pool.identity().pid == first_pid_ &&
                       !std::exchange(source->seen_dead, !pool.writer_lives());
    if (housekeeping && !dying && !pool.writer_lives()) {
      end(*source, true, std::nullopt);
      source = sources_.erase(source);
      continue;
    }
    // The pool comes first: the analysis catches up when there is time.
    const std::size_t unread = pool.taken_chunks();
    source->backlog.hold(unread > pool.identity().chunk_count / 4);
    if (source->drain.drain() >= busy_chunks) wait = std::min(wait, busy_wait);
    if (unread <= pool.identity().chunk_count / 8 && source->backlog.release_some())
      wait = Nanos::zero();
    if (now >= source->next_flush) {
      source->writer->flush();
      source->next_flush = now + flush_interval;
    }
    if (source->writer->capped() && now >= source->next_summary) {
      Run run = source->analyser.so_far();
      run.excerpts.clear();
      write_summary(*source, std::move(run));
      source->next_summary = now + summary_interval;
    }
    ++source;
  }
  if (const auto& failure = trace_->file().failure();
      failure && !std::exchange(told_of_failure_, true)) {
    spdlog::warn("cannot write the trace any further: {}. The job runs on.", *failure);
  }
  return wait;
}

std::vector<Run> Collector::finish(std::optional<int> signal) {
  find_pools();
  for (Source& source : sources_) {
    const MappedPool& pool = source.drain.pool();
    const bool lives = pool.writer_lives() && pool.identity().pid != first_pid_;
    if (lives) {
      warn(fmt::format(
          "Process {} was still running when the program ended, and is recorded only so far.",
          pool.identity().pid));
    }
    end(source, !lives, pool.identity().pid == first_pid_ ? signal : std::nullopt);
  }
  sources_.clear();
  return std::move(runs_);
}

}  // namespace clgap
