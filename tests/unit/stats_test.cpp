#include "base/stats.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "base/histogram.hpp"

namespace clgap::test {
namespace {

TEST(Stats, student_t_matches_the_published_table) {
  EXPECT_NEAR(student_t(0.95, 1), 12.706, 0.002);
  EXPECT_NEAR(student_t(0.95, 4), 2.776, 0.002);
  EXPECT_NEAR(student_t(0.99, 10), 3.169, 0.002);
  EXPECT_NEAR(student_t(0.95, 1000), 1.962, 0.002);
}

TEST(Stats, the_interval_of_a_difference_covers_the_truth_95_times_in_100) {
  int covered = 0;
  for (unsigned seed = 0; seed < 1000; ++seed) {
    std::mt19937 random(seed);
    const auto draw = [&](double mean, double spread) {
      std::vector<Sample> samples(5);
      for (Sample& sample : samples) sample.total = std::normal_distribution(mean, spread)(random);
      return mean_per_unit(samples);
    };
    const Estimate larger = draw(110, 9);
    const Estimate difference = larger - draw(100, 3);
    if (std::abs(difference.value - 10) <= difference.margin()) ++covered;
  }
  EXPECT_NEAR(covered, 950, 20);
}

TEST(Stats, one_sample_has_no_interval) {
  const std::vector<Sample> one{{30, 3}};
  EXPECT_EQ(mean_per_unit(one).value, 10);
  EXPECT_EQ(mean_per_unit(one).margin(), std::nullopt);
}

TEST(Histogram, merged_quantiles_are_within_one_percent) {
  Histogram low;
  Histogram high;
  for (std::int64_t i = 1; i <= 100'000; ++i) (i <= 30'000 ? low : high).add(Nanos(i * 37));
  high.merge(low);
  EXPECT_EQ(high.count(), 100'000);
  EXPECT_EQ(high.min(), Nanos(37));
  for (const double share : {0.1, 0.5, 0.99}) {
    EXPECT_NEAR(as_double(high.quantile(share)) / (share * 3'700'000), 1, 0.008) << share;
  }
}

}  // namespace
}  // namespace clgap::test
