#pragma once

#include <filesystem>

#include "base/descriptor.hpp"

namespace clgap {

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
