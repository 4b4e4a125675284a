#include "collect/job_environment.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "base/error.hpp"
#include "base/installation.hpp"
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

/// The dynamic linker's lists have no way to quote. LD_PRELOAD is also split at spaces.
constexpr const char* special_in_search_path = ":;$";
constexpr const char* special_in_preload = ":;$ ";

bool has_any(const fs::path& path, const char* characters) {
  return path.string().find_first_of(characters) != std::string::npos;
}

/// A link that an installation left behind when it was moved is replaced. One to another
/// installation is not: its jobs may be running.
bool make_link(const fs::path& folder, const fs::path& link) {
  std::error_code error;
  if (fs::is_symlink(link, error) && fs::status(link, error).type() == fs::file_type::not_found)
    fs::remove(link, error);
  fs::create_directory_symlink(folder, link, error);
  return fs::equivalent(folder, link, error);
}

/// A name of the recorder's folder that suits both lists, or else one that suits the search path.
fs::path usable_folder(const fs::path& link) {
  fs::path folder = recorder_folder();
  for (const char* special : {special_in_preload, special_in_search_path}) {
    if (!has_any(folder, special)) return folder;
    if (!has_any(link, special) && make_link(folder, link)) return link;
  }
  throw InputError(
      fmt::format("the recorder's path {} has a colon, semicolon or dollar sign, and {} cannot "
                  "stand in for it. Move one of them.",
                  in_quotes(folder.string()), in_quotes(link.string())));
}

std::string boost_setting(const JobSettings& settings) {
  if (settings.fixes.set == 0) return "";
  const fs::path booster = recorder_folder() / wire::booster_library;
  if (std::error_code error; !fs::exists(booster, error))
    throw InputError(fmt::format("the booster {} is missing.", in_quotes(booster.string())));
  std::string list = settings.trial ? "trial" : "";
  for (std::size_t i = 0; i < wire::fix_count; ++i) {
    if (((settings.fixes.set >> i) & 1U) != 0)
      list.append(list.empty() ? "" : ",").append(wire::fix_names.at(i));
  }
  return settings.fixes.needs_tested_driver ? list + ",tested" : list;
}

}  // namespace

fs::path recorder_folder() {
  fs::path folder = installed_recorder_folder();
  if (std::error_code error; !fs::exists(folder / library, error)) {
    throw InputError(
        fmt::format("the recorder {} is missing. Keep clgap's folders bin and lib together; to "
                    "have the program elsewhere, link to it.",
                    in_quotes((folder / library).string())));
  }
  return folder;
}

std::map<std::string, std::string> recorder_variables(const fs::path& spool, const fs::path& link,
                                                      const JobSettings& settings) {
  const fs::path folder = usable_folder(link);
  const std::string recorder = folder / library;
  // A bare name is looked for on LD_LIBRARY_PATH.
  const std::string preload = has_any(folder, special_in_preload) ? library : recorder;
  const bool layer = settings.injection != Injection::loader;
  const bool loader = settings.injection != Injection::layer;
  std::map<std::string, std::string> changes{
      {wire::spool_variable, spool},
      {wire::sites_variable, settings.sites ? "" : "off"},
      {wire::samples_variable, settings.host_samples ? "" : "off"},
      {wire::boost_variable, boost_setting(settings)},
      {wire::switch_variable, settings.switchable_drivers},
      {wire::timing_variable, std::string(name_of(settings.timing))},
      {wire::budget_variable, std::to_string(std::llround(settings.budget_ratio * 1e6))},
      {"OPENCL_LAYERS", with_first("OPENCL_LAYERS", layer ? recorder : "")},
      // The path serves programs that open OpenCL by name, and the preload those that find it by
      // RPATH.
      {"LD_LIBRARY_PATH", with_first("LD_LIBRARY_PATH", loader ? folder.string() : "")},
      {"LD_PRELOAD", with_last("LD_PRELOAD", loader ? preload : "")}};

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
