#pragma once

#include <string_view>

// Each gives its input to one reader, and uses the result as the commands would. A refusal with a
// message is a right answer. Any other exception is a fault, as is a result that does not add up.
// seeds.py makes inputs of each form.
namespace clgap::fuzz {

/// A cycle's, a sweep's and a daemon's.
void config(std::string_view input);
/// The start of a header; then for each chunk its state, and as many bytes as that has committed.
void pool(std::string_view input);
void report(std::string_view input);
/// A trace file. Or, to get past the checksums, a byte of options and then blocks as texts.
void trace(std::string_view input);

}  // namespace clgap::fuzz
