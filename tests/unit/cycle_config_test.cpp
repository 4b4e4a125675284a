#include "bench/cycle_config.hpp"

#include <gmock/gmock.h>

#include "support/errors.hpp"

namespace clgap::test {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

CycleConfig read(const std::string& text) {
  return read_cycle_config(ConfigValue::parse(text, "job.json"), "job");
}

std::string with_steps(const std::string& steps) {
  return R"({"iterations": 1, "buffers": {"data": {"size": 64}}, "steps": [)" + steps + "]}";
}

std::string error_in(const std::string& text) {
  return input_error([&] { read(text); });
}

TEST(CycleConfig, the_default_is_the_batch_job) {
  const CycleConfig config = default_cycle_config();
  EXPECT_EQ(config.iterations, 400'000);
  EXPECT_EQ(config.buffers.at(0).size, 2U << 20U);
  EXPECT_EQ(config.steps.at(1).duration, 8600us);
  EXPECT_EQ(config.steps.at(2).duration, 280us);
  EXPECT_EQ(config.commands_per_iteration(), 4);
}

TEST(CycleConfig, accepts_a_mark_comments_crlf_and_trailing_commas) {
  const CycleConfig config = read(
      "\xEF\xBB\xBF// a job\r\n{\"name\": \"a,] // b\", \"iterations\": 4e5, /* c */\r\n"
      "\"steps\": [{\"host\": \"200 µs\",}, // d\r\n],}");
  EXPECT_EQ(config.name, "a,] // b");
  EXPECT_EQ(config.iterations, 400'000);
  EXPECT_EQ(config.steps.at(0).duration, 200us);
}

TEST(CycleConfig, writes_out_repeats_of_steps_and_groups) {
  const CycleConfig config = read(with_steps(
      R"({"write": "data"}, {"repeat": 2, "steps": [{"spin": "1us", "repeat": 2}, {"read": "data"}]})"));
  EXPECT_THAT(config.order, ElementsAre(0, 1, 1, 2, 1, 1, 2));
}

TEST(CycleConfig, errors_name_the_file_the_key_and_the_nearest_valid_one) {
  EXPECT_THAT(error_in(R"({"iteratons": 1})"),
              AllOf(HasSubstr("job.json"), HasSubstr(R"(Did you mean "iterations")")));
  EXPECT_THAT(error_in(with_steps(R"({"host": "1ms"}, {"wirte": "data"})")),
              AllOf(HasSubstr("steps[1]"), HasSubstr(R"(Did you mean "write")")));
  EXPECT_THAT(error_in(with_steps(R"({"read": "dta"})")),
              AllOf(HasSubstr("steps[0].read"), HasSubstr(R"(Did you mean "data")")));
  EXPECT_THAT(error_in("{\n\"iterations\": 1\n\"steps\": []}"), HasSubstr("line 3"));
  EXPECT_THAT(error_in(with_steps(R"({"spin": 8.6})")), HasSubstr("unit is missing"));
  EXPECT_THAT(error_in(with_steps(R"({"read": "data", "size": 65})")), HasSubstr("holds 64"));
  EXPECT_THAT(error_in(with_steps(R"({"fill": "data", "value": {"uchar": 256}})")),
              HasSubstr("does not fit the type uchar"));
  EXPECT_THAT(error_in(R"({"iterations": 1, "iterations": 2})"), HasSubstr("twice"));
}

TEST(CycleConfig, input_past_a_limit_is_refused) {
  EXPECT_THAT(error_in(std::string(100'000, '[')), HasSubstr("limit of 32"));
  EXPECT_THAT(error_in(with_steps(R"({"repeat": 1e5, "steps": [{"host": 0, "repeat": 1e5}]})")),
              HasSubstr("limit of 100,000 steps"));
  EXPECT_THAT(input_error([] { load_cycle_config("/dev/zero"); }), HasSubstr("limit of 16 MiB"));
}

}  // namespace
}  // namespace clgap::test
