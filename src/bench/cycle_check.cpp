#include "bench/cycle_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "base/text.hpp"
#include "bench/cycle_loop.hpp"

namespace clgap {
namespace {

/// Fewer iterations are checked when their stores would take more memory than this.
constexpr std::uint64_t comfortable_bytes = 256U << 20U;

std::size_t hash_of(std::span<const std::byte> bytes) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
}

std::uint64_t stored_bytes(const CycleConfig& config) {
  std::uint64_t total = 0;
  for (const std::size_t index : config.order) {
    if (config.steps[index].stores()) total += config.steps[index].bytes;
  }
  return total;
}

/// The device's buffers as the host computes them.
class HostModel {
 public:
  explicit HostModel(const Workload& workload) : workload_(&workload) {
    for (std::size_t i = 0; i < workload.config().buffers.size(); ++i) {
      const auto content = workload.input(MemoryKind::pageable, i, 0);
      buffers_.push_back({{content.begin(), content.end()}});
    }
  }

  void apply(std::size_t index, std::uint64_t iteration) {
    const Step& step = workload_->config().steps[index];
    if (step.buffers.empty() || step.stores()) return;
    Buffer& target = buffers_[step.buffers.back()];
    const std::span<std::byte> written = std::span(target.bytes).first(step.bytes);
    target.known = target.known || written.size() == target.bytes.size();
    if (step.loads()) {
      const auto input = workload_->input(MemoryKind::pageable, step.buffers[0], iteration);
      std::ranges::copy(input.first(step.bytes), written.begin());
    } else if (step.kind == StepKind::copy) {
      const Buffer& source = buffers_[step.buffers[0]];
      std::ranges::copy(std::span(source.bytes).first(step.bytes), written.begin());
      target.known = target.known && source.known;
    } else if (step.kind == StepKind::fill) {
      std::ranges::copy(step.value.bytes, written.begin());
      repeat_prefix(written, step.value.bytes.size());
    } else if (step.kind == StepKind::spin) {
      std::uint32_t word = 0;
      std::memcpy(&word, target.bytes.data(), sizeof word);
      word = Spinner::result_of(word, Workload::salt_of(index));
      std::memcpy(target.bytes.data(), &word, sizeof word);
    } else {
      for (const std::size_t buffer : step.buffers) buffers_[buffer].known = false;
    }
  }

  [[nodiscard]] std::optional<std::size_t> hash(std::size_t buffer, std::uint64_t bytes) const {
    if (!buffers_[buffer].known) return std::nullopt;
    return hash_of(std::span(buffers_[buffer].bytes).first(bytes));
  }

 private:
  struct Buffer {
    std::vector<std::byte> bytes;
    bool known = true;
  };

  const Workload* workload_;
  std::vector<Buffer> buffers_;
};

}  // namespace

CycleCheck::CycleCheck(Workload& workload, std::uint64_t wanted_iterations)
    : workload_(&workload),
      iterations_(std::min(wanted_iterations, workload.config().iterations)),
      reads_buffers_at_end_(stored_bytes(workload.config()) == 0) {
  if (!reads_buffers_at_end_) {
    const std::uint64_t affordable = comfortable_bytes / stored_bytes(workload.config());
    iterations_ = std::min(iterations_, std::max<std::uint64_t>(affordable, 2));
  }
  model_on_host();
}

void CycleCheck::model_on_host() {
  const CycleConfig& config = workload_->config();
  HostModel model(*workload_);
  for (std::uint64_t iteration = 0; iteration < iterations_; ++iteration) {
    for (const std::size_t index : config.order) {
      model.apply(index, iteration);
      const Step& step = config.steps[index];
      if (!step.stores()) continue;
      stores_.push_back({fmt::format("{} in iteration {}", in_quotes(step.name), iteration + 1),
                         step.bytes, model.hash(step.buffers[0], step.bytes)});
    }
  }
  for (std::size_t i = 0; reads_buffers_at_end_ && i < config.buffers.size(); ++i) {
    const BufferSpec& buffer = config.buffers[i];
    stores_.push_back(
        {"the buffer " + in_quotes(buffer.name), buffer.size, model.hash(i, buffer.size)});
  }
}

bool CycleCheck::compares_with_host() const {
  return std::ranges::any_of(stores_,
                             [](const Store& store) { return store.expected_hash.has_value(); });
}

CycleCheck::Outcome CycleCheck::run(const Variant& variant) {
  std::uint64_t total = 0;
  for (const Store& store : stores_) total += store.bytes;
  const bool pinnable = total <= workload_->session().info().max_buffer_bytes;
  const HostMemory memory(workload_->session(), pinnable ? variant.memory : MemoryKind::pageable,
                          total);
  workload_->reset_buffers();
  CycleLoop loop(*workload_, variant, nullptr);
  loop.run_and_keep(iterations_, memory.bytes());

  Outcome outcome;
  std::vector<std::size_t>& hashes = outcome.hashes;
  std::span<std::byte> rest = memory.bytes();
  for (const Store& store : stores_) {
    if (reads_buffers_at_end_) {
      const BufferSet& set = workload_->set(loop.set_of(iterations_ - 1));
      workload_->queue(false, 0).enqueueReadBuffer(set.buffers[hashes.size()], CL_TRUE, 0,
                                                   store.bytes, rest.data());
    }
    hashes.push_back(hash_of(rest.first(store.bytes)));
    rest = rest.subspan(store.bytes);
  }
  outcome.checksum = fmt::format("{:016x}", hash_of(std::as_bytes(std::span(hashes))));
  return outcome;
}

std::optional<std::string> CycleCheck::fault(const Outcome& outcome, const Outcome& plain) const {
  for (std::size_t i = 0; i < stores_.size(); ++i) {
    const Store& store = stores_[i];
    if (outcome.hashes[i] == store.expected_hash.value_or(plain.hashes[i])) continue;
    return fmt::format("{} differs from what {}", store.label,
                       store.expected_hash ? "the host computed" : "blocking stored");
  }
  return std::nullopt;
}

}  // namespace clgap
