#include "cli/job_options.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "cli/switchable_drivers.hpp"

namespace clgap::cli {

std::vector<Option> with_job_options(std::vector<Option> options) {
  options.insert(
      options.end(),
      {
          {"--timing", "auto|all|off", "Which commands get device times (default: auto)"},
          {"--budget", "PERCENT", "What auto may cost (default: 1%)"},
          {"--inject", "both|layer|loader",
           "How the recorder gets into the program (default: both)"},
          {"--no-sites", "",
           "Do not look at the program's stack to name the lines that call OpenCL"},
          {"--no-host-samples", "", "Do not sample the program's stacks to name its host work"},
      });
  return options;
}

FixChoice parse_fixes(std::string_view list) {
  std::vector<std::string_view> known(wire::fix_names.begin(), wire::fix_names.end());
  known.emplace_back("all");
  wire::FixSet fixes = 0;
  for (const std::string& word : split(list, ',')) {
    const auto found = std::ranges::find(known, trimmed(word));
    if (found == known.end())
      throw InputError("no fix is called " + in_quotes(word) + ". " + suggestion(word, known));
    const wire::FixSet bit = 1U << static_cast<unsigned>(found - known.begin());
    fixes |= *found == "all" ? bit - 1 : bit;
  }
  return {fixes};
}

JobSettings job_settings(const Arguments& arguments) {
  JobSettings settings;
  settings.timing = arguments.parsed("--timing", parse_word<TimingMode>).value_or(settings.timing);
  settings.injection =
      arguments.parsed("--inject", parse_word<Injection>).value_or(settings.injection);
  settings.budget_ratio =
      arguments.parsed("--budget", parse_percent).value_or(settings.budget_ratio);
  settings.sites = !arguments.has("--no-sites");
  settings.host_samples = !arguments.has("--no-host-samples");
  if (settings.budget_ratio <= 0)
    throw InputError("--budget must be above 0%. To time nothing, give --timing off.");
  // The other modes never switch.
  if (settings.timing == TimingMode::automatic) settings.switchable_drivers = switchable_drivers();
  return settings;
}

}  // namespace clgap::cli
