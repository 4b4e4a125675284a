#pragma once

#include <filesystem>

// Where clgap's own files are. They are found from the program's real path, so that an installation
// can be moved and linked to. A build folder has the same layout.
namespace clgap {

/// Goes on a job's LD_LIBRARY_PATH, so it holds the recorder and nothing else.
std::filesystem::path installed_recorder_folder();

/// Only the archive has it.
std::filesystem::path bundled_libraries_folder();

std::filesystem::path shipped_configs_folder();

}  // namespace clgap
