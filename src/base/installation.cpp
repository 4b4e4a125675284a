#include "base/installation.hpp"

#include "base/error.hpp"

namespace clgap {

namespace fs = std::filesystem;

namespace {

fs::path prefix() {
  std::error_code error;
  const fs::path program = fs::read_symlink("/proc/self/exe", error);
  if (error) {
    throw InputError("cannot find clgap's own files through /proc/self/exe: " + error.message() +
                     ". Mount /proc.");
  }
  return program.parent_path().parent_path();
}

}  // namespace

fs::path installed_recorder_folder() { return prefix() / "lib" / "clgap"; }

fs::path bundled_libraries_folder() { return prefix() / "lib" / "clgap-bundled"; }

fs::path shipped_configs_folder() { return prefix() / "share" / "clgap" / "configs"; }

}  // namespace clgap
