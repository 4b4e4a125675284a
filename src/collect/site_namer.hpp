#pragma once

#include <future>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collect/stack_naming.hpp"
#include "trace/events.hpp"
#include "wire/records.hpp"

namespace clgap {

/// Numbers the sites of one process, and has them named. Reading a large program's debug
/// information takes longer than a pool lasts, so that happens on another thread.
class SiteNamer {
 public:
  explicit SiteNamer(StackNamer namer);

  /// False if the record makes no sense.
  bool add_module(const wire::ModuleRecord& record);
  /// Nothing past the limit of sites, or for a site that nothing can be said of.
  std::optional<SiteId> of_stack(std::span<const std::byte> frames);
  std::optional<SiteId> of_line(const wire::LineRecord& record);

  /// Sends the names that are ready; with `all`, it waits for the rest.
  void send_names(EventSink& sink, bool all);
  [[nodiscard]] bool is_busy() const { return naming_.valid() || !unnamed_.empty(); }

 private:
  /// The site with this key, and whether it is new.
  std::pair<std::optional<SiteId>, bool> number(std::string key);

  std::map<std::uint64_t, ModuleFile> modules_;
  std::map<std::string, SiteId> sites_;
  StackNamer namer_;
  std::vector<Stack> unnamed_;
  std::vector<SiteId> unnamed_ids_;
  std::future<std::vector<SiteNamed>> naming_;
  std::vector<SiteNamed> named_;
};

}  // namespace clgap
