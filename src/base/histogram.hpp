#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/time.hpp"

namespace clgap {

/// Durations in 64 buckets to the octave: mergeable, at most 30 KiB, quantiles within 0.8%.
class Histogram {
 public:
  /// `weight` is how many durations this one stands for in quantiles. Negative times count as 0.
  void add(Nanos duration, double weight = 1);
  void merge(const Histogram& other);

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] Nanos sum() const { return sum_; }
  /// Weighted, like the quantiles.
  [[nodiscard]] double mean_ns() const { return weight_ > 0 ? weighted_ns_ / weight_ : 0; }
  [[nodiscard]] Nanos min() const { return min_; }
  [[nodiscard]] Nanos max() const { return max_; }
  /// The histogram must not be empty.
  [[nodiscard]] Nanos quantile(double share) const;

 private:
  double& bucket(std::size_t index);

  std::vector<double> weights_;  // of the buckets from first_ on
  std::size_t first_ = 0;
  std::uint64_t count_ = 0;
  Nanos sum_{};
  double weight_ = 0;
  double weighted_ns_ = 0;
  Nanos min_ = Nanos::max();
  Nanos max_{};
};

}  // namespace clgap
