#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "base/descriptor.hpp"

namespace clgap {

/// Why a pool could not be made, if this is the suffix of a file that says so.
std::optional<std::string> pool_failure(const std::string& suffix);

/// A private folder in which one job's processes make their pools. It goes with this object.
class Spool {
 public:
  /// Also removes the spools of this user's collectors that were killed.
  Spool();
  Spool(const Spool&) = delete;
  Spool& operator=(const Spool&) = delete;
  Spool(Spool&&) = delete;
  Spool& operator=(Spool&&) = delete;
  ~Spool();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor owner_;
};

}  // namespace clgap
