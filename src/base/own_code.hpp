#pragma once

#include <initializer_list>
#include <string_view>

// Tells the user's own code from what is installed. The recorder uses it too, so it allocates
// nothing.
namespace clgap {

/// Unlike `substr`, it needs no C++ runtime.
constexpr std::string_view text_from(std::string_view text, std::size_t at) {
  text.remove_prefix(at);
  return text;
}

/// What follows the folder of Python's packages or of its standard library, or nothing.
constexpr std::string_view installed_part(std::string_view file) {
  for (const std::string_view folder : {"/site-packages/", "/dist-packages/"}) {
    if (const std::size_t at = file.rfind(folder); at != std::string_view::npos)
      return text_from(file, at + folder.size());
  }
  const std::size_t library = file.rfind("/lib/python3");
  const std::size_t at = library == std::string_view::npos ? library : file.find('/', library + 5);
  return at == std::string_view::npos ? std::string_view() : text_from(file, at + 1);
}

/// Generated code, frozen modules and the launchers of installed programs are not the user's.
constexpr bool is_own_python(std::string_view file) {
  if (file.starts_with('<')) return file == "<stdin>" || file.starts_with("<ipython-input");
  const std::size_t name = file.rfind('/');
  const bool is_launcher = name != std::string_view::npos &&
                           file.substr(0, name).ends_with("/bin") && !file.ends_with(".py");
  return installed_part(file).empty() && !is_launcher;
}

/// The recorder or the booster.
constexpr bool is_clgaps_module(std::string_view path) {
  return text_from(path, path.rfind('/') + 1).starts_with("libclgap");
}

/// "numpy" or "gzip". Empty for a file that is not installed.
constexpr std::string_view package_of(std::string_view file) {
  const std::string_view part = installed_part(file);
  return part.substr(0, part.find_first_of("/."));
}

}  // namespace clgap
