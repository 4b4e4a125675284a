#include "collect/stacks/cpu_samples.hpp"

#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <utility>

#include "base/descriptor.hpp"
#include "collect/stacks/process_memory.hpp"

namespace clgap {
namespace {

constexpr std::size_t page_bytes = 4096;
constexpr std::size_t ring_bytes = 32 * page_bytes;
constexpr std::uint32_t stack_bytes = 16U << 10U;
/// AX to IP, and R8 to R15.
constexpr std::uint64_t wanted_registers = 0xFF01FF;
/// The DWARF number of each of those.
constexpr std::array<std::size_t, 17> dwarf_numbers{0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                    8, 9, 10, 11, 12, 13, 14, 15};

}  // namespace

CpuSamples::CpuSamples(pid_t thread, Nanos period) : period_(period) {
  perf_event_attr wanted{
      .type = PERF_TYPE_SOFTWARE, .size = sizeof wanted, .config = PERF_COUNT_SW_TASK_CLOCK};
  wanted.sample_period = static_cast<std::uint64_t>(period.count());
  wanted.sample_type =
      PERF_SAMPLE_TIME | PERF_SAMPLE_READ | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
  wanted.exclude_hv = wanted.use_clockid = 1;
  wanted.clockid = CLOCK_MONOTONIC;
  wanted.sample_regs_user = wanted_registers;
  wanted.sample_stack_user = stack_bytes;
  const auto open = [&] {
    return Descriptor(static_cast<int>(
        syscall(SYS_perf_event_open, &wanted, thread, -1, -1, PERF_FLAG_FD_CLOEXEC)));
  };
  // The mapping keeps the event alive.
  Descriptor event = open();
  if (!event) {
    // Most users may not sample inside system calls.
    wanted.exclude_kernel = 1;
    event = open();
  }
  void* ring =
      mmap(nullptr, page_bytes + ring_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
  if (ring != MAP_FAILED)
    ring_.reset(static_cast<char*>(ring), [](char* it) { munmap(it, page_bytes + ring_bytes); });
}

void CpuSamples::take(const Visitor& visit) {
  if (!ring_) return;
  auto* control = reinterpret_cast<perf_event_mmap_page*>(ring_.get());
  const std::span<const char> data(ring_.get() + page_bytes, ring_bytes);
  const std::uint64_t head = std::atomic_ref(control->data_head).load(std::memory_order_acquire);
  for (std::uint64_t tail = control->data_tail; tail < head; tail += record_.size()) {
    const std::span<const char> rest = data.subspan(tail % ring_bytes);
    const auto header = value_at<perf_event_header>(rest, 0);
    if (header.size == 0) break;
    const std::span<const char> first = rest.first(std::min<std::size_t>(header.size, rest.size()));
    const std::span<const char> wrapped = data.first(header.size - first.size());
    record_.assign(first.begin(), first.end());
    record_.insert(record_.end(), wrapped.begin(), wrapped.end());
    std::size_t at = sizeof header;
    const auto next = [&] { return value_at<std::uint64_t>(record_, std::exchange(at, at + 8)); };
    const HostTime time(Nanos(static_cast<std::int64_t>(next())));
    const Nanos cpu_time(static_cast<std::int64_t>(next()));
    if (header.type != PERF_RECORD_SAMPLE || next() != PERF_SAMPLE_REGS_ABI_64) continue;
    ThreadContext context;
    for (const std::size_t number : dwarf_numbers) context.registers.at(number) = next();
    const std::uint64_t room = next();
    const auto used = value_at<std::uint64_t>(record_, at + room);
    if (used == 0 || used > room) continue;
    context.stack = std::span(record_).subspan(at, used);
    visit(time, context, cpu_time - std::exchange(cpu_time_, cpu_time));
  }
  std::atomic_ref(control->data_tail).store(head, std::memory_order_release);
}

}  // namespace clgap
