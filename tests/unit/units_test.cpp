#include "base/units.hpp"

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "support/errors.hpp"

namespace clgap::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

TEST(Units, durations_are_read_as_people_type_them) {
  EXPECT_EQ(parse_duration("8.6ms"), 8600us);
  for (const char* text : {"200 us", "200 µs", "200\u03bcs", " 200\u00a0US ", "0.2 ms", "2e-4s"}) {
    EXPECT_EQ(parse_duration(text), 200us) << text;
  }
  EXPECT_EQ(parse_duration("4h 30min"), 270min);
  EXPECT_EQ(parse_duration("0"), 0ns);
  EXPECT_EQ(parse_seconds("1.5"), 1500ms);
}

TEST(Units, sizes_and_counts_are_read_as_people_type_them) {
  EXPECT_EQ(parse_bytes("2 MiB"), 2'097'152);
  EXPECT_EQ(parse_bytes("2mb"), 2'000'000);
  EXPECT_EQ(parse_bytes("1.5K"), 1536);
  for (const char* text : {"400000", "4e5", "400,000", "400_000", "400 000", "400k", "400000.0"}) {
    EXPECT_EQ(parse_count(text), 400'000) << text;
  }
  EXPECT_DOUBLE_EQ(parse_percent("0.5%"), 0.005);
  EXPECT_DOUBLE_EQ(parse_percent("5"), 0.05);
}

TEST(Units, what_is_ambiguous_or_wrong_is_refused_with_the_cause) {
  EXPECT_THAT(input_error([] { parse_duration("8.6"); }), HasSubstr("unit is missing"));
  EXPECT_THAT(input_error([] { parse_duration("8,6 ms"); }), HasSubstr("comma"));
  EXPECT_THAT(input_error([] { parse_duration("-1 ms"); }), HasSubstr("negative"));
  EXPECT_THAT(input_error([] { parse_duration("nan ms"); }), HasSubstr("number is missing"));
  EXPECT_THAT(input_error([] { parse_bytes("2 mob"); }), HasSubstr("\"mob\" is unknown"));
  EXPECT_THAT(input_error([] { parse_bytes("1e30"); }), HasSubstr("too large"));
  EXPECT_THAT(input_error([] { parse_count("400.000"); }), HasSubstr("separate thousands"));
  EXPECT_THAT(input_error([] { parse_count("1.5"); }), HasSubstr("whole number"));
  EXPECT_THAT(input_error([] { parse_percent("0.05"); }), HasSubstr("0.05% or 5%"));
}

TEST(Format, keeps_three_digits_across_unit_boundaries) {
  EXPECT_EQ(format_duration(999), "999 ns");
  EXPECT_EQ(format_duration(999'700), "1.00 ms");
  EXPECT_EQ(format_duration(-8'600'000), "-8.60 ms");
  EXPECT_EQ(format_duration(3599.7e9), "1 h 0 min");
  EXPECT_EQ(format_duration(16'200e9), "4 h 30 min");
  EXPECT_EQ(format_bytes(2'097'152), "2 MiB");
  EXPECT_EQ(counted(400'000, "iteration"), "400,000 iterations");
}

}  // namespace
}  // namespace clgap::test
