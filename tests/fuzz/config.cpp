#include "base/config_file.hpp"
#include "base/error.hpp"
#include "bench/cycle_config.hpp"
#include "daemon/daemon_config.hpp"
#include "fuzz/targets.hpp"
#include "sweep/sweep_config.hpp"

namespace clgap::fuzz {

void config(std::string_view input) {
  try {
    // The seeds' kernels are there.
    const ConfigValue root = ConfigValue::parse(std::string(input), "configs/example/input.json");
    if (root.find("steps")) {
      static_cast<void>(read_cycle_config(root, "input").commands_per_iteration());
    } else if (root.find("sizes")) {
      const SweepConfig sweep = read_sweep_config(root, "input");
      static_cast<void>(sweep.elements_at(sweep.sizes.back()));
    } else {
      read_daemon_config(root);
    }
  } catch (const InputError&) {
    return;
  }
}

}  // namespace clgap::fuzz
