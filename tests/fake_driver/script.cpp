#include <cstdlib>
#include <iostream>
#include <map>
#include <sstream>
#include <string>

#include "script.hpp"

namespace fake {
namespace {

Script read_script() {
  const std::map<std::string, std::int64_t Script::*> keys{
      {"devices", &Script::devices},
      {"identity", &Script::identity},
      {"nvidia", &Script::nvidia},
      {"rocm", &Script::rocm},
      {"intel", &Script::intel},
      {"pinning", &Script::pinning},
      {"copy_profile", &Script::copy_profile},
      {"zero_copy", &Script::zero_copy},
      {"late_copy", &Script::late_copy},
      {"bad_switch", &Script::bad_switch},
      {"suspended", &Script::suspended},
      {"suspend_after", &Script::suspend_after},
      {"suspend", &Script::suspend},
      {"no_stamps", &Script::no_stamps},
      {"idle_profile", &Script::idle_profile},
      {"memory", &Script::memory},
      {"enqueue", &Script::enqueue},
      {"profile", &Script::profile},
      {"staging", &Script::staging},
      {"submit", &Script::submit},
      {"dispatch", &Script::dispatch},
      {"kernel", &Script::kernel},
      {"trip", &Script::trip},
      {"transfer", &Script::transfer},
      {"completion", &Script::completion},
      {"flush", &Script::flush},
      {"query", &Script::query},
      {"build", &Script::build},
      {"jitter", &Script::jitter},
      {"tail", &Script::tail},
      {"tail_factor", &Script::tail_factor},
      {"event_length", &Script::event_length},
      {"slow_argument", &Script::slow_argument},
      {"seed", &Script::seed},
      {"compute_units", &Script::compute_units},
      {"group", &Script::group},
      {"byte_ps", &Script::byte_ps},
      {"new_page_ps", &Script::new_page_ps},
      {"pageable_ps", &Script::pageable_ps},
      {"row", &Script::row},
      {"make_queue", &Script::make_queue},
      {"migrate", &Script::migrate},
      {"late_compile", &Script::late_compile},
      {"first_use", &Script::first_use},
      {"lazy", &Script::lazy},
      {"second_clock", &Script::second_clock},
      {"zero_markers", &Script::zero_markers},
      {"garbage_markers", &Script::garbage_markers},
      {"early_markers", &Script::early_markers},
      {"constant", &Script::constant},
      {"too_fast", &Script::too_fast},
      {"too_slow", &Script::too_slow},
      {"shared", &Script::shared},
      {"drift_ppm", &Script::drift_ppm},
      {"step_after", &Script::step_after},
      {"step", &Script::step},
      {"tick", &Script::tick},
      {"no_profiling", &Script::no_profiling},
      {"fail_command", &Script::fail_command},
      {"lose_device", &Script::lose_device},
      {"corrupt_pinned", &Script::corrupt_pinned},
      {"loop_limit", &Script::loop_limit},
  };
  Script result;
  const char* text = std::getenv("FAKE_OPENCL");
  std::istringstream settings(text == nullptr ? "" : text);
  for (std::string setting; std::getline(settings, setting, ',');) {
    const std::size_t equals = setting.find('=');
    const auto key = keys.find(setting.substr(0, equals));
    if (key == keys.end() || equals == std::string::npos) {
      std::cerr << "fake driver: bad setting " << setting << '\n';
      std::abort();
    }
    result.*key->second = static_cast<std::int64_t>(std::stod(setting.substr(equals + 1)));
  }
  return result;
}

}  // namespace

const Script& script() {
  static const Script parsed = read_script();
  return parsed;
}

}  // namespace fake
