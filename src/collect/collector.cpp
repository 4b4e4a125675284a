#include "collect/collector.hpp"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <system_error>
#include <utility>

#include "analysis/analyser.hpp"
#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "collect/feed.hpp"
#include "collect/spool.hpp"

namespace clgap {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

namespace {

/// A pool holds a quarter of a second of the fastest job, so this leaves a wide margin.
constexpr Nanos idle_wait = 20ms;
/// What a killed collector can lose.
constexpr Nanos flush_interval = 250ms;
constexpr Nanos summary_interval = 1s;
constexpr std::size_t most_warnings = 20;

/// Beside the trace, where there is room for one. The spool is often in memory.
fs::path backlog_folder(const TraceWriter& trace) {
  std::error_code error;
  const fs::path file = fs::absolute(trace.file().path(), error);
  return fs::is_regular_file(file, error) ? file.parent_path() : "/var/tmp";
}

}  // namespace

struct Collector::Source {
  Source(MappedPool pool, TraceWriter& trace, std::size_t position)
      : writer(trace.add_run()),
        index(position),
        feed(std::move(pool), writer.get(), {.folder = backlog_folder(trace)}) {}

  std::unique_ptr<RunWriter> writer;
  std::size_t index;
  Feed feed;
  HostTime next_flush;
  HostTime next_summary;
  std::optional<HostTime> seen_dead;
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
    if (const std::optional<std::string> cause = pool_failure(suffix)) {
      warn(
          fmt::format("A process was not recorded, because its pool could not be made in {}: {}. "
                      "Set CLGAP_TMPDIR to a local folder with more room.",
                      in_quotes(spool_.parent_path().string()), *cause));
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

void Collector::summarise_if_due(Source& source, HostTime now) {
  if (!source.writer->capped() || now < source.next_summary) return;
  Run run = source.feed.analyser().so_far();
  run.excerpts.clear();
  write_summary(source, std::move(run));
  source.next_summary = now + summary_interval;
}

void Collector::end(Source& source, bool complete, std::optional<int> signal,
                    const std::function<bool()>& interrupted) {
  // About two seconds of work.
  constexpr std::uint64_t notable_events = 5'000'000;
  if (source.feed.unanalysed_events() > notable_events) {
    spdlog::info(
        "the job outran its analysis, which has {} to go. Ctrl-C leaves them out of the summary.",
        counted(source.feed.unanalysed_events(), "record"));
  }
  const auto has_time = [&] {
    summarise_if_due(source, host_now());
    return !interrupted();
  };
  runs_[source.index] = source.feed.finish(
      complete, signal, source.seen_dead.value_or(source.feed.drain().now()), has_time);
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
    const MappedPool& pool = source->feed.drain().pool();
    // The first process gets one more turn: if it has ended, and not called exec, `finish` comes
    // before that and knows its signal.
    const bool had_turn = source->seen_dead || pool.identity().pid != first_pid_;
    if (housekeeping && !source->seen_dead && !pool.writer_lives())
      source->seen_dead = source->feed.drain().now();
    // A long backlog is worked off in turns, so that the other pools do not fill.
    if (housekeeping && source->seen_dead && had_turn && source->feed.unanalysed_events() == 0) {
      end(*source, true, std::nullopt, [] { return false; });
      source = sources_.erase(source);
      continue;
    }
    wait = std::min(wait, source->feed.pump().value_or(wait));
    if (now >= source->next_flush) {
      source->writer->flush();
      source->next_flush = now + flush_interval;
    }
    summarise_if_due(*source, now);
    ++source;
  }
  if (const auto& failure = trace_->file().failure();
      failure && !std::exchange(told_of_failure_, true)) {
    spdlog::warn("cannot write the trace any further: {}. The job runs on.", *failure);
  }
  return wait;
}

std::vector<Run> Collector::finish(std::optional<int> signal,
                                   const std::function<bool()>& interrupted) {
  find_pools();
  // Before any backlog takes its time.
  for (Source& source : sources_)
    source.seen_dead = source.seen_dead.value_or(source.feed.drain().now());
  for (Source& source : sources_) {
    const MappedPool& pool = source.feed.drain().pool();
    const bool lives = pool.writer_lives() && pool.identity().pid != first_pid_;
    if (lives) {
      warn(fmt::format(
          "Process {} was still running when the program ended, and is recorded only so far.",
          pool.identity().pid));
    }
    end(source, !lives, pool.identity().pid == first_pid_ ? signal : std::nullopt, interrupted);
  }
  sources_.clear();
  return std::move(runs_);
}

}  // namespace clgap
