#include "base/stats.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace clgap {
namespace {

double square(double value) { return value * value; }

/// With t = sqrt(n) tan(angle), Student's density is proportional to cos(angle)^(n - 1). This is
/// its integral from 0 to `angle`, by Simpson's rule.
double student_mass(double angle, double degrees_of_freedom) {
  constexpr int steps = 256;
  double sum = 0;
  for (int i = 0; i <= steps; ++i) {
    const int inner_weight = i % 2 == 1 ? 4 : 2;
    const double density = std::pow(std::cos(angle * i / steps), degrees_of_freedom - 1);
    sum += density * (i == 0 || i == steps ? 1 : inner_weight);
  }
  return sum * angle / (3 * steps);
}

}  // namespace

double student_t(double confidence, double degrees_of_freedom) {
  const double freedom = std::clamp(degrees_of_freedom, 1.0, 1000.0);
  double low = 0;
  double high = std::numbers::pi / 2;
  const double wanted = confidence * student_mass(high, freedom);
  for (int i = 0; i < 30; ++i) {
    const double middle = (low + high) / 2;
    (student_mass(middle, freedom) < wanted ? low : high) = middle;
  }
  return std::sqrt(freedom) * std::tan(low);
}

std::optional<double> Estimate::margin(double confidence) const {
  if (degrees_of_freedom <= 0) return std::nullopt;
  return standard_error * student_t(confidence, degrees_of_freedom);
}

Estimate Estimate::times(double factor) const {
  return {value * factor, standard_error * std::abs(factor), degrees_of_freedom};
}

Estimate operator-(const Estimate& a, const Estimate& b) {
  Estimate result{a.value - b.value, std::hypot(a.standard_error, b.standard_error),
                  std::min(a.degrees_of_freedom, b.degrees_of_freedom)};
  if (result.degrees_of_freedom > 0 && result.standard_error > 0) {
    result.degrees_of_freedom = square(square(result.standard_error)) /
                                (square(square(a.standard_error)) / a.degrees_of_freedom +
                                 square(square(b.standard_error)) / b.degrees_of_freedom);
  }
  return result;
}

Estimate mean_per_unit(std::span<const Sample> samples) {
  double total = 0;
  double units = 0;
  for (const Sample& sample : samples) {
    total += sample.total;
    units += sample.units;
  }
  if (units <= 0) return {};
  const double mean = total / units;
  if (samples.size() < 2) return {.value = mean};
  double squares = 0;
  for (const Sample& sample : samples) squares += square(sample.total - mean * sample.units);
  const auto count = static_cast<double>(samples.size());
  return {mean, std::sqrt(squares * count / (count - 1)) / units, count - 1};
}

Estimate trimmed_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const std::size_t cut = values.size() / 5;
  const std::size_t kept = values.size() - (2 * cut);
  std::vector<Sample> winsorised;
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t nearest = std::clamp(i, cut, cut + kept - 1);
    winsorised.push_back({values[nearest]});
    if (nearest == i) sum += values[i];
  }
  const auto kept_count = static_cast<double>(kept);
  return {
      sum / kept_count,
      mean_per_unit(winsorised).standard_error * static_cast<double>(values.size()) / kept_count,
      kept_count - 1};
}

double quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values.at(below), values.at(std::min(below + 1, values.size() - 1)),
                   position - static_cast<double>(below));
}

}  // namespace clgap
