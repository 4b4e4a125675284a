#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/descriptor.hpp"
#include "collect/mapped_pool.hpp"
#include "daemon/complaint.hpp"

namespace clgap {

/// A daemon's side of its spool, in which anyone may leave anything.
class SpoolScan {
 public:
  explicit SpoolScan(std::filesystem::path spool);

  /// Readable when something has come. Negative where the system cannot tell.
  [[nodiscard]] int descriptor() const { return changes_.get(); }
  /// The names of the pools, oldest first. It clears away all else.
  std::vector<std::string> pools();
  /// One that cannot be used is removed.
  std::optional<MappedPool> open(const std::string& name);
  void remove(const std::string& name) const;
  /// Logs why a process is not recorded.
  void refuse(const std::string& why);

  [[nodiscard]] const std::filesystem::path& path() const { return spool_; }
  [[nodiscard]] std::uint64_t refused() const { return refused_; }
  /// What the name says, if it can be so.
  static std::int64_t started_unix_ns(const std::string& name);

 private:
  std::filesystem::path spool_;
  Descriptor changes_;
  Complaint complaint_;
  std::uint64_t refused_ = 0;
};

}  // namespace clgap
