#pragma once

#include <filesystem>

#include "analysis/result.hpp"

namespace clgap::fuzz {

/// This process's own file, which is removed at its end.
const std::filesystem::path& scratch_file();

/// Prints a result in every form. Throws a std::logic_error if its JSON cannot be read back.
void print_all(const Result& result);

/// Projects, compares and makes a twin of its first run.
void follow_up(const Result& result);

}  // namespace clgap::fuzz
