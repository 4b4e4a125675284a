#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "base/enums.hpp"
#include "trace/events.hpp"
#include "wire/boost.hpp"

namespace clgap {

/// How the recorder gets into a job.
enum class Injection : std::uint8_t { both, layer, loader };
constexpr auto enum_names(Injection /*tag*/) { return names("both", "layer", "loader"); }

struct FixChoice {
  wire::FixSet set = 0;
  bool needs_tested_driver = false;  // for `pin`
};

struct JobSettings {
  TimingMode timing = TimingMode::automatic;
  double budget_ratio = 0.01;
  Injection injection = Injection::both;
  bool sites = true;
  bool host_samples = true;
  std::string switchable_drivers;  // as `wire::switch_variable` has them
  FixChoice fixes;
  bool trial = false;
};

/// The folder of the recorder library, which lies beside this program's.
std::filesystem::path recorder_folder();

/// The variables that make a job record into `spool`, going by this process's own. An empty one is
/// to be unset. `link` is made if the recorder's own path is one that the dynamic linker cannot be
/// given.
std::map<std::string, std::string> recorder_variables(const std::filesystem::path& spool,
                                                      const std::filesystem::path& link,
                                                      const JobSettings& settings);

/// This process's environment, as NAME=VALUE, changed so that a job records into `spool`.
std::vector<std::string> job_environment(const std::filesystem::path& spool,
                                         const JobSettings& settings);

}  // namespace clgap
