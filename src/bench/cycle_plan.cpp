#include "bench/cycle_plan.hpp"

#include <algorithm>

namespace clgap {
namespace {

constexpr std::uint64_t wanted_rounds = 10;
/// A sweep reaches only batches that leave time for this many rounds.
constexpr std::uint64_t fewest_rounds = 3;
constexpr std::uint64_t longest_swept_batch = 256;
constexpr std::uint64_t sweep_factor = 4;
/// Filling and draining the pipeline must be a small part of a trial.
constexpr std::uint64_t least_pipelined_trial = 16;
constexpr std::uint64_t most_segment_commands = 8192;
constexpr Nanos longest_segment = std::chrono::seconds(1);

std::uint64_t how_many_fit(Nanos time, Nanos period) {
  return static_cast<std::uint64_t>(time / std::max(period, Nanos(1)));
}

std::uint64_t whole_batches(std::uint64_t iterations, const Variant& variant) {
  return std::max<std::uint64_t>(iterations / variant.batch, 1) * variant.batch;
}

std::vector<Variant> with_sweeps(const std::vector<Variant>& wanted, std::uint64_t longest) {
  std::vector<Variant> variants;
  const auto add = [&](const Variant& variant) {
    if (std::ranges::count(variants, variant) == 0) variants.push_back(variant);
  };
  for (const Variant& variant : wanted) {
    if (variant.batch != Variant::any_batch) add(variant);
    for (std::uint64_t batch = 1; variant.batch == Variant::any_batch && batch <= longest;
         batch *= sweep_factor) {
      add({variant.wait, batch, variant.memory});
    }
  }
  return variants;
}

}  // namespace

std::vector<Variant> plan_variants(const CycleConfig& config, const CycleOptions& options,
                                   Nanos period) {
  std::vector<Variant> wanted = options.variants;
  if (wanted.empty() && options.full) return {Variant{}};
  if (wanted.empty()) {
    wanted = parse_variants(config.has_host_transfers()
                                ? "blocking,batched,pipelined,blocking+pinned,batched+pinned,"
                                  "pipelined+pinned"
                                : "blocking,batched");
  }
  for (std::uint64_t longest = longest_swept_batch;; longest /= sweep_factor) {
    std::vector<Variant> variants = with_sweeps(wanted, longest);
    const std::uint64_t affordable =
        options.iterations ? *options.iterations / 2
                           : std::max(sweep_factor, how_many_fit(options.time, period) /
                                                        (2 * variants.size() * fewest_rounds));
    if (longest == 1 || longest <= std::min(affordable, config.iterations)) return variants;
  }
}

std::uint64_t plan_trial(const Variant& variant, const std::vector<Variant>& all, Nanos time,
                         Nanos period) {
  const std::uint64_t one_round = how_many_fit(time, period) / (2 * all.size());
  std::uint64_t needed = 1;
  for (const Variant& other : all) {
    needed =
        std::max(needed, other.wait == WaitStyle::pipelined ? least_pipelined_trial : other.batch);
  }
  const std::uint64_t wanted = one_round / wanted_rounds;
  std::uint64_t iterations = std::max(wanted - (wanted % needed), needed);
  iterations = std::min(iterations, one_round / fewest_rounds);
  if (variant.wait == WaitStyle::pipelined) iterations = std::max(iterations, sweep_factor);
  return whole_batches(iterations, variant);
}

std::vector<std::uint64_t> split_iterations(const Variant& variant, std::uint64_t iterations) {
  const std::uint64_t unit =
      variant.wait == WaitStyle::pipelined
          ? std::clamp<std::uint64_t>(iterations / 2, 1, least_pipelined_trial)
          : variant.batch;
  const std::uint64_t units = iterations / unit;
  const std::uint64_t rounds = std::clamp<std::uint64_t>(units, 1, wanted_rounds);
  std::vector<std::uint64_t> trials;
  trials.reserve(rounds);
  for (std::uint64_t round = 0; round < rounds; ++round) {
    trials.push_back(unit * ((units / rounds) + (round < units % rounds ? 1 : 0)));
  }
  trials.back() += iterations % unit;
  return trials;
}

std::uint64_t plan_segment(const CycleConfig& config, const Variant& variant, Nanos period) {
  const std::uint64_t by_commands =
      most_segment_commands / std::max<std::uint64_t>(config.commands_per_iteration(), 1);
  const std::uint64_t least = variant.wait == WaitStyle::pipelined ? least_pipelined_trial : 1;
  return whole_batches(
      std::max(least, std::min(by_commands, how_many_fit(longest_segment, period))), variant);
}

}  // namespace clgap
