#pragma once

#include <optional>
#include <span>
#include <vector>

namespace clgap {

/// A measured value and how well it is known.
struct Estimate {
  double value = 0;
  double standard_error = 0;
  double degrees_of_freedom = 0;  // 0: a single sample, which shows no noise

  /// Half-width of the two-sided interval, or nothing for a single sample.
  [[nodiscard]] std::optional<double> margin(double confidence = 0.95) const;
  [[nodiscard]] Estimate times(double factor) const;
};

/// `a - b` for independent estimates, with Welch's degrees of freedom.
Estimate operator-(const Estimate& a, const Estimate& b);

/// A total and the number of units behind it, such as the time of some iterations.
struct Sample {
  double total = 0;
  double units = 1;
};

/// The total per unit over all samples.
Estimate mean_per_unit(std::span<const Sample> samples);

/// The mean without the highest and lowest fifth, with Yuen's error. `values` must not be empty.
Estimate trimmed_mean(std::vector<double> values);

/// The value below which `share` of `values` lie. `values` must not be empty.
double quantile(std::vector<double> values, double share);
inline double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

/// The t for which Student's distribution holds `confidence` between -t and t.
double student_t(double confidence, double degrees_of_freedom);

}  // namespace clgap
