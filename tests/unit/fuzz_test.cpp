#include <gtest/gtest.h>

#include <filesystem>
#include <map>

#include "base/files.hpp"
#include "fuzz/targets.hpp"

namespace clgap {
namespace {

/// Without sanitizers this sees exceptions, crashes and results that do not add up. scripts/fuzz
/// begins by running the same inputs under them.
TEST(Fuzz, inputs_that_once_found_a_fault_are_read_or_refused) {
  const std::map<std::string, void (*)(std::string_view)> readers{{"config", fuzz::config},
                                                                  {"pool", fuzz::pool},
                                                                  {"report", fuzz::report},
                                                                  {"trace", fuzz::trace}};
  std::size_t inputs = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(CLGAP_CRASHES)) {
    if (!entry.is_regular_file()) continue;
    ++inputs;
    const auto read = readers.at(entry.path().parent_path().filename());
    EXPECT_NO_THROW(read(read_file(entry.path(), 1U << 20U))) << entry.path();
  }
  EXPECT_GT(inputs, 0);
}

}  // namespace
}  // namespace clgap
