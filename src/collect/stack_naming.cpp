#include "collect/stack_naming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>

#include "base/text.hpp"
#include "collect/symbol_file.hpp"

namespace clgap {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t most_open_files = 64;

/// Frames from here on started the thread, or ran a script.
constexpr std::array runtimes{"libc.so"sv,   "libc-"sv,   "libpthread"sv, "ld-"sv,
                              "libstdc++"sv, "libgomp"sv, "libpython"sv,  "python"sv};
constexpr std::array wrapper_paths{"/CL/"sv,        "/OpenCL/"sv, "/boost/"sv, "/include/c++/"sv,
                                   "/opencl.hpp"sv, "/cl2.hpp"sv, "/cl.hpp"sv};
constexpr std::array wrapper_spaces{"cl::"sv, "boost::compute::"sv, "std::"sv, "cl3::"sv,
                                    "ocl_core::"sv};

bool is_wrapper(const SourceFrame& frame) {
  const std::string name = without_types(frame.function);
  const std::string path = "/" + frame.file;
  return std::ranges::any_of(wrapper_paths,
                             [&](auto it) { return path.find(it) != std::string::npos; }) ||
         std::ranges::any_of(wrapper_spaces, [&](auto it) { return name.starts_with(it); });
}

/// "libclblast Gemm", if the frame is of a library that calls OpenCL in its caller's stead.
std::optional<std::string> library_of(const SourceFrame& frame, std::string_view module) {
  // The rest of Boost.Compute only wraps OpenCL.
  const bool is_boost =
      std::ranges::any_of(std::array{"algorithm", "container", "iterator"}, [&](const char* part) {
        return frame.file.find(fmt::format("/boost/compute/{}/", part)) != std::string::npos;
      });
  const std::size_t suffix = module.find(".so");
  if (!is_boost && (frame.line > 0 || suffix == std::string_view::npos)) return std::nullopt;
  const std::string name = without_types(frame.function);
  std::string_view function = std::string_view(name).substr(0, name.find('('));
  function.remove_prefix(function.find_last_of(": ") + 1);
  return std::string(trimmed(
      fmt::format("{} {}", is_boost ? "Boost.Compute" : module.substr(0, suffix), function)));
}

class OpenFiles {
 public:
  struct Entry {
    explicit Entry(const ModuleFile& module)
        : symbols(module.path, module.build_id), is_layer(symbols.defines("clInitLayer")) {}
    SymbolFile symbols;
    bool is_layer;
  };

  /// Valid until the next call.
  const Entry& operator[](const ModuleFile& module) {
    if (entries_.size() == most_open_files && !entries_.contains(module)) entries_.clear();
    return entries_.try_emplace(module, module).first->second;
  }

 private:
  std::map<ModuleFile, Entry> entries_;
};

/// The processes of a job mostly run the same files, and libdw serves one thread at a time.
std::pair<std::unique_lock<std::mutex>, OpenFiles&> lock_files() {
  static std::mutex mutex;
  static OpenFiles files;
  return {std::unique_lock(mutex), files};
}

}  // namespace

void keep_debug_files_local() {
  static const int once = unsetenv("DEBUGINFOD_URLS");
  static_cast<void>(once);
}

std::vector<SourceFrame> source_frames(const StackFrame& frame) {
  const auto [lock, files] = lock_files();
  return files[frame.module].symbols.frames_at(frame.offset);
}

SiteNamed name_stack(const Stack& stack) {
  const auto [lock, files] = lock_files();

  std::optional<SiteNamed> with_line;
  std::optional<SiteNamed> without_line;
  std::string library;
  for (const StackFrame& native : stack) {
    const std::string_view name = base_name(native.module.path);
    if (std::ranges::any_of(runtimes, [&](auto it) { return name.starts_with(it); })) break;
    if (name.starts_with("libOpenCL") || files[native.module].is_layer) continue;
    for (const SourceFrame& frame : files[native.module].symbols.frames_at(native.offset)) {
      library = library_of(frame, name).value_or(library);
      if (is_wrapper(frame)) continue;
      if (frame.line == 0) {
        if (!without_line)
          without_line = {{}, native.module.path, 0, native.offset - 1, frame.function};
      } else if (with_line) {
        with_line->caller_file = frame.file;
        with_line->caller_line = frame.line;
        with_line->caller_function = frame.function;
        return *with_line;
      } else {
        with_line = {{}, frame.file, frame.line, native.offset - 1, frame.function};
        with_line->library = library;
      }
    }
  }
  return with_line.value_or(without_line.value_or(SiteNamed{}));
}

std::vector<SiteNamed> name_stacks(const std::vector<Stack>& stacks) {
  std::vector<SiteNamed> sites;
  sites.reserve(stacks.size());
  for (const Stack& stack : stacks) sites.push_back(name_stack(stack));
  return sites;
}

}  // namespace clgap
