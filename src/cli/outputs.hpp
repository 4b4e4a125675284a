#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <vector>

#include "analysis/result.hpp"
#include "base/files.hpp"
#include "cli/command.hpp"

namespace clgap::cli {

/// `options`, and those of every command that has a result.
std::vector<Option> with_output_options(std::vector<Option> options);

Option device_option();

/// The file that `option` names, unless that is a trace or one of `inputs`.
OutputFile output_beside(const std::string& option, const std::string& path,
                         const std::vector<std::string>& inputs);

/// Where a result goes. Construct it before the work: it refuses paths that cannot be written.
class Outputs {
 public:
  /// `inputs` are files that no output may replace.
  explicit Outputs(const Arguments& arguments, const std::vector<std::string>& inputs = {},
                   int text_descriptor = STDOUT_FILENO);

  void emit(const Result& result) const;

 private:
  std::optional<OutputFile> json_;
  bool details_;
  int text_descriptor_;
};

/// Whether a person watches this descriptor, on a terminal that takes escape codes.
bool is_terminal(int descriptor);

}  // namespace clgap::cli
