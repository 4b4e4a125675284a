#include "collect/job_environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/text.hpp"
#include "wire/settings.hpp"

namespace clgap {

namespace fs = std::filesystem;

namespace {

constexpr const char* library = "libclgap_recorder.so";

/// The variable's list with `first` in front, and without the entries of another clgap.
std::string with_first(const char* variable, const std::string& first) {
  std::string list = first;
  const char* old = std::getenv(variable);
  if (old == nullptr || *old == 0) return list;
  for (const std::string& entry : split(old, ':')) {
    std::error_code error;
    const bool ours = fs::path(entry).filename() == library ||
                      (!entry.empty() && fs::exists(fs::path(entry) / library, error));
    if (!ours) list += (list.empty() ? "" : ":") + entry;
  }
  return list;
}

/// A user's preload stays ahead of ours: a sanitizer's must be first.
std::string with_last(const char* variable, const std::string& last) {
  const std::string list = with_first(variable, "");
  return list + (list.empty() || last.empty() ? "" : ":") + last;
}

}  // namespace

fs::path recorder_folder() {
  std::error_code error;
  fs::path folder =
      fs::read_symlink("/proc/self/exe", error).parent_path().parent_path() / "lib" / "clgap";
  if (!fs::exists(folder / library, error)) {
    throw InputError(
        fmt::format("the recorder {} is missing. Build it with scripts/run, and keep it beside "
                    "clgap's own folder.",
                    in_quotes((folder / library).string())));
  }
  return folder;
}

std::map<std::string, std::string> recorder_variables(const fs::path& spool, const fs::path& link,
                                                      const JobSettings& settings) {
  fs::path folder = recorder_folder();
  // The dynamic linker's lists have no way to quote.
  const auto is_unquotable = [](const fs::path& path) {
    return path.string().find_first_of(" :;$") != std::string::npos;
  };
  if (is_unquotable(folder)) {
    std::error_code error;
    fs::create_directory_symlink(folder, link, error);
    if (is_unquotable(link) || !fs::equivalent(folder, link, error)) {
      throw InputError(
          fmt::format("the recorder's path {} has a space, colon, semicolon or dollar sign, and {} "
                      "cannot stand in for it. Move one of them.",
                      in_quotes(folder.string()), in_quotes(link.string())));
    }
    folder = link;
  }
  const std::string recorder = folder / library;
  const bool layer = settings.injection != Injection::loader;
  const bool loader = settings.injection != Injection::layer;
  std::map<std::string, std::string> changes{
      {wire::spool_variable, spool},
      {wire::sites_variable, settings.sites ? "" : "off"},
      {wire::timing_variable, std::string(name_of(settings.timing))},
      {wire::budget_variable, std::to_string(std::llround(settings.budget_ratio * 1e6))},
      {"OPENCL_LAYERS", with_first("OPENCL_LAYERS", layer ? recorder : "")},
      // The path serves programs that open OpenCL by name, and the preload those that find it by
      // RPATH.
      {"LD_LIBRARY_PATH", with_first("LD_LIBRARY_PATH", loader ? folder.string() : "")},
      {"LD_PRELOAD", with_last("LD_PRELOAD", loader ? recorder : "")}};

  // A program built with AddressSanitizer refuses to start under any preload, unless told not to
  // mind.
  constexpr std::string_view any_order = "verify_asan_link_order=0:";
  const char* const options = std::getenv("ASAN_OPTIONS");
  if (const std::string_view old = options == nullptr ? "" : options;
      loader && !old.starts_with(any_order))
    changes["ASAN_OPTIONS"] = fmt::format("{}{}", any_order, old);
  return changes;
}

std::vector<std::string> job_environment(const fs::path& spool, const JobSettings& settings) {
  const std::map<std::string, std::string> changes =
      recorder_variables(spool, spool / "lib", settings);

  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!changes.contains(split(*entry, '=')[0])) environment.emplace_back(*entry);
  }
  for (const auto& [name, value] : changes) {
    if (!value.empty()) environment.push_back(fmt::format("{}={}", name, value));
  }
  return environment;
}

}  // namespace clgap
