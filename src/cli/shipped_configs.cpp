#include "cli/shipped_configs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/config_file.hpp"
#include "base/installation.hpp"
#include "base/text.hpp"

namespace clgap::cli {

namespace fs = std::filesystem;

std::vector<std::string> shipped_configs(std::string_view command) {
  const fs::path folder = shipped_configs_folder();
  std::vector<std::string> names;
  std::error_code error;
  for (const fs::path& file : fs::recursive_directory_iterator(folder, error)) {
    if (file.extension() != ".json") continue;
    if (command == (ConfigValue::load(file).find("steps") ? "cycle" : "sweep"))
      names.push_back(file.lexically_relative(folder).replace_extension());
  }
  std::ranges::sort(names);
  return names;
}

std::string config_file(std::string_view command, const std::string& given) {
  std::error_code error;
  // A folder of that name may well hold the results of an earlier run.
  const bool is_folder = fs::is_directory(given, error);
  if (!is_folder && fs::exists(fs::symlink_status(given, error))) return given;

  const std::vector<std::string> names = shipped_configs(command);
  if (std::ranges::count(names, given) > 0) return shipped_configs_folder() / (given + ".json");
  // Whoever reads what was meant as a path says what is wrong with it.
  if (is_folder || given.empty() || given.find_first_of("./") != std::string::npos) return given;
  throw InputError(fmt::format(
      "{} is neither a file nor a shipped {}. {}", in_quotes(given), command,
      names.empty()
          ? fmt::format("There are none in {}.", in_quotes(shipped_configs_folder().string()))
          : suggestion(given, std::vector<std::string_view>(names.begin(), names.end()))));
}

}  // namespace clgap::cli
