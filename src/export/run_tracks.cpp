#include "export/run_tracks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "analysis/name_table.hpp"

namespace clgap {
namespace {

/// In the order in which they are shown. Older viewers go by the titles, which sort alike.
enum class Group : std::uint8_t { thread, gaps, queue };

struct Lane {
  TrackId track{};
  HostTime free;
};

}  // namespace

class PerfettoExport::RunTracks final : public RunObserver {
 public:
  explicit RunTracks(PerfettoExport& owner) : owner_(&owner), first_flow_((++owner.runs_ << 44U)) {}

  void consume(const Event& event) override {
    if (const auto* name = std::get_if<NameDefined>(&event)) names_.add(*name);
    if (const auto* device = std::get_if<DeviceDefined>(&event))
      devices_.push_back(device->info.name);
    if (const auto* queue = std::get_if<QueueDefined>(&event)) queues_.push_back(queue->device);
    if (const auto* run = std::get_if<RunStarted>(&event)) {
      start_ = run->at;
      offset_ = owner_->offset_of(*run);
      process_ = owner_->file_->add_process(
          run->pid, run->rank ? fmt::format("{} (rank {} on {})", run->name, *run->rank, run->host)
                              : run->name);
    }
  }

  void on_call(const Call& call, std::uint64_t mark) override {
    notes_.clear();
    if (call.repeats > 1) notes_.push_back({"calls", call.repeats});
    if (call.status != 0) notes_.push_back({"status", call.status});
    add(Group::thread, index_of(call.thread), call.entry, call.exit,
        {.category = "call",
         .name = names_[call.function],
         .annotations = notes_,
         .flow_from = call.command && call.command->timed ? first_flow_ + mark : 0});
  }

  void on_command(const TrackedCommand& command) override {
    const Placement& it = command.placement;
    if (!it.has_span || it.repeats_span) return;
    notes_.clear();
    if (command.command.bytes > 0)
      notes_.push_back({"bytes", static_cast<std::int64_t>(command.command.bytes)});
    if (it.has_queueing) notes_.push_back({"queued_to_start_ns", (it.start - it.queued).count()});
    // A coarse clock can put START before the enqueue, and an arrow cannot point back.
    add(Group::queue, index_of(command.command.queue), it.start, it.end,
        {.category = it.has_duration ? name_of(command.command.type) : "shared",
         .name = names_[command.command.name],
         .annotations = notes_,
         .flow_to = it.start >= command.entry ? first_flow_ + command.mark : 0});
  }

  void on_booking(const Booking& booking, HostTime begin, HostTime end) override {
    std::string_view cause;
    if (booking.basis == Booking::Basis::unsampled) cause = "not timed";
    if (booking.basis == Booking::Basis::exact && booking.kind > LedgerClass::transfer)
      cause = name_of(booking.kind);
    if (cause != gap_cause_ || begin != gap_end_) {
      on_end();
      gap_cause_ = cause;
      gap_begin_ = begin;
    }
    gap_end_ = end;
  }

  void on_end() override {
    if (!gap_cause_.empty())
      add(Group::gaps, 0, gap_begin_, gap_end_,
          {.category = "gap", .name = std::exchange(gap_cause_, {})});
  }

 private:
  [[nodiscard]] std::string title(Group group, std::size_t number) const {
    if (group == Group::gaps) return "idle, by cause";
    if (group == Group::thread) return fmt::format("host thread {}", number);
    return fmt::format("queue {} on {}", number, devices_.at(index_of(queues_.at(number))));
  }

  /// On the first lane that is free by then, so that no two slices of a track overlap.
  void add(Group group, std::size_t number, HostTime begin, HostTime end, TrackSlice slice) {
    PerfettoFile& file = *owner_->file_;
    if (file.slices() == owner_->most_slices_) owner_->warn_(begin - start_);
    std::vector<Lane>& lanes = lanes_[{group, number}];
    auto lane = std::ranges::find_if(lanes, [&](const Lane& it) { return it.free <= begin; });
    if (lane == lanes.end()) {
      constexpr std::size_t ranks_in_group = 1U << 20U;
      const auto rank =
          static_cast<std::int32_t>((index_of(group) * ranks_in_group) + (number % ranks_in_group));
      lane = lanes.insert(lane, {file.add_track(process_, title(group, number), rank)});
    }
    lane->free = std::max(begin, end);
    slice.begin_ns = (begin + offset_).time_since_epoch().count();
    slice.end_ns = (lane->free + offset_).time_since_epoch().count();
    file.add_slice(lane->track, slice);
  }

  PerfettoExport* owner_;
  std::uint64_t first_flow_;
  HostTime start_;
  Nanos offset_{};
  TrackId process_{};
  NameTable names_;
  std::vector<std::string> devices_;
  std::vector<DeviceId> queues_;
  std::map<std::pair<Group, std::size_t>, std::vector<Lane>> lanes_;
  std::vector<Annotation> notes_;
  std::string_view gap_cause_;  // of the gap that may still grow; empty if there is none
  HostTime gap_begin_;
  HostTime gap_end_;
};

std::unique_ptr<RunObserver> PerfettoExport::add_run() {
  return std::make_unique<RunTracks>(*this);
}

Nanos PerfettoExport::offset_of(const RunStarted& run) {
  if (!first_start_) first_start_ = run.at;
  return offsets_.try_emplace(run.host, *first_start_ - run.at).first->second;
}

}  // namespace clgap
