#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bench/workload.hpp"

namespace clgap {

/// Runs a cycle's first iterations from fresh buffers, to see what they store.
class CycleCheck {
 public:
  /// Works out on the host what the stores must hold, as far as no user's kernel touches them.
  CycleCheck(Workload& workload, std::uint64_t wanted_iterations);

  struct Outcome {
    std::string checksum;
    std::vector<std::size_t> hashes;  // of each store
  };
  Outcome run(const Variant& variant);
  /// Names the first store that differs from the host's model or else from `plain`.
  [[nodiscard]] std::optional<std::string> fault(const Outcome& outcome,
                                                 const Outcome& plain) const;

  /// 0 if there is nothing to check.
  [[nodiscard]] std::uint64_t iterations() const { return stores_.empty() ? 0 : iterations_; }
  [[nodiscard]] bool compares_with_host() const;

 private:
  struct Store {
    std::string label;
    std::uint64_t bytes = 0;
    std::optional<std::size_t> expected_hash;
  };

  void model_on_host();

  Workload* workload_;
  std::uint64_t iterations_;
  /// A cycle that stores nothing is judged by what it leaves in its buffers.
  bool reads_buffers_at_end_;
  std::vector<Store> stores_;
};

}  // namespace clgap
