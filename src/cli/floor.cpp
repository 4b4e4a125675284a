#include "bench/floor.hpp"
#include "base/units.hpp"
#include "cli/command.hpp"
#include "cli/outputs.hpp"

namespace clgap::cli {
namespace {

int run_floor(const Arguments& arguments) {
  const Nanos time = arguments.parsed("--seconds", parse_seconds).value_or(std::chrono::seconds(6));
  const Outputs outputs(arguments, "floor");
  const Catalog catalog;
  outputs.emit(measure_floor(catalog.choose(arguments.text("--device").value_or("")), time));
  return status_of(ExitStatus::done);
}

}  // namespace

Command floor_command() {
  return {"floor", "Measure the least overhead of this device and driver",
          with_output_options(
              "floor",
              {device_option(), {"--seconds", "S", "Measure for about this long (default: 6)"}}),
          run_floor};
}

}  // namespace clgap::cli
