#pragma once

#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "analysis/place_book.hpp"
#include "analysis/site.hpp"

namespace clgap {

/// Makes one site of all that was seen at some places. It is for one report: the book must not
/// change.
class SiteLookup {
 public:
  explicit SiteLookup(const PlaceBook& book);

  [[nodiscard]] MaybeSite site(PlaceId place) const { return site_among({place}); }
  /// The commonest, marked as approximate if there are others.
  [[nodiscard]] MaybeSite site_among(const std::vector<PlaceId>& places) const;
  [[nodiscard]] MaybeSite site_of_row(Owner row) const;
  [[nodiscard]] MaybeSite site_of_function(NameId function) const;
  /// Of the command at the place, or before it.
  [[nodiscard]] Owner row_at(PlaceId place) const {
    return row_of(book_->places()[index_of(place)].token);
  }

 private:
  using Line = std::pair<std::string, std::uint64_t>;

  [[nodiscard]] Site site_of(const SiteNamed& named, SiteSeen::Source source) const;

  const PlaceBook* book_;
  std::unordered_map<Owner, std::vector<PlaceId>> by_row_;
  std::unordered_map<NameId, std::vector<PlaceId>> by_function_;
  /// The program's own thin wrappers: lines that serve several commands, each for another caller.
  std::set<Line> wrappers_;
};

}  // namespace clgap
