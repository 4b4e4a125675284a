#include "sweep/contender.hpp"

#include "base/interrupt.hpp"
#include "sweep/host_blur.hpp"

namespace clgap {
namespace {

class HostContender final : public Contender {
 public:
  explicit HostContender(HostBlur blur) : blur_(blur) {}

  [[nodiscard]] std::optional<Obstacle> obstacle(std::uint64_t /*size*/,
                                                 std::uint64_t /*spare_bytes*/) const override {
    return std::nullopt;
  }

  void measure(const Task& task, Nanos time, const std::function<void()>& after_first,
               SweepPoint& point) override {
    const auto run = [&] {
      const HostTime begin = host_now();
      if (blur_ == HostBlur::running) {
        blur_by_running_sums(task);
      } else {
        blur_directly(task, blur_ == HostBlur::parallel);
      }
      return host_now() - begin;
    };
    const std::int64_t first_ns = run().count();
    point.first = {.total_ns = first_ns, .split = {0, 0, first_ns}};
    after_first();
    measure_steady_state(time, run, point);
    point.split = {0, 0, point.total_ns};
  }

 private:
  HostBlur blur_;
};

}  // namespace

std::unique_ptr<Contender> host_contender(HostBlur blur) {
  return std::make_unique<HostContender>(blur);
}

void measure_steady_state(Nanos time, const std::function<Nanos()>& run, SweepPoint& point) {
  constexpr std::size_t few_runs = 3;
  constexpr std::size_t most_runs = 50;
  constexpr int patience = 6;
  std::vector<Sample> samples;
  Nanos spent{};
  while (samples.empty() || (samples.size() < most_runs && !interrupted() &&
                             spent < (samples.size() < few_runs ? patience * time : time))) {
    const Nanos length = run();
    samples.push_back({as_double(length)});
    spent += length;
  }
  const Range mean = Range::of(mean_per_unit(samples));
  point.runs = samples.size();
  point.total_ns = mean.value_ns;
  point.high_ns = mean.high_ns;
  if (mean.low_ns) point.low_ns = std::max<std::int64_t>(*mean.low_ns, 0);
}

}  // namespace clgap
