#include "analysis/site_lookup.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"

namespace clgap {

SiteLookup::SiteLookup(const PlaceBook& book) : book_(&book) {
  std::map<Line, std::map<Line, std::set<Owner>>> rows_by_caller;
  for (std::size_t i = 1; i < book.places().size(); ++i) {
    const PlaceBook::Place& place = book.places()[i];
    (place.function ? by_function_[*place.function] : by_row_[row_of(place.token)])
        .push_back(static_cast<PlaceId>(i));
    for (const PlaceBook::Sighting& seen : place.sightings) {
      const SiteNamed* named = book.name(seen.site);
      if (named == nullptr || named->caller_line == 0 ||
          seen.source == SiteSeen::Source::later_python)
        continue;
      rows_by_caller[{named->file, named->line}][{named->caller_file, named->caller_line}].insert(
          row_of(place.token));
    }
  }
  for (const auto& [line, callers] : rows_by_caller) {
    const std::set<Owner>& first = callers.begin()->second;
    const auto shared = [&](Owner row) { return first.contains(row); };
    if (std::ranges::any_of(
            callers, [&](const auto& it) { return std::ranges::none_of(it.second, shared); }))
      wrappers_.insert(line);
  }
}

Site SiteLookup::site_of(const SiteNamed& named, SiteSeen::Source source) const {
  Site site{.python = worth(source) > 0, .approximate = source == SiteSeen::Source::later_python};
  const bool wraps = named.caller_line > 0 && wrappers_.contains({named.file, named.line});
  const std::uint64_t line = wraps ? named.caller_line : named.line;
  site.file = wraps ? named.caller_file : named.file;
  site.text = line > 0 ? line_text(site.file, line)
                       : fmt::format("{}+{:#x}", base_name(site.file), named.offset);
  if (line > 0) site.line = line;
  if (const std::string& name = wraps ? named.caller_function : named.function; !name.empty())
    site.function = name;
  if (!wraps && named.caller_line > 0)
    site.caller = line_text(named.caller_file, named.caller_line);
  return site;
}

MaybeSite SiteLookup::site_among(const std::vector<PlaceId>& places) const {
  struct Votes {
    Site site;
    std::uint64_t count = 0;
  };
  std::map<std::pair<std::string, std::string>, Votes> votes;
  int best = 0;
  for (const PlaceId place : places) {
    for (const PlaceBook::Sighting& seen : book_->places()[index_of(place)].sightings) {
      const SiteNamed* named = book_->name(seen.site);
      if (named == nullptr || worth(seen.source) < best) continue;
      if (std::exchange(best, worth(seen.source)) < worth(seen.source)) votes.clear();
      const Site site = site_of(*named, seen.source);
      Votes& vote = votes.try_emplace({site.file, site.text}, site).first->second;
      vote.count += seen.count;
      if (vote.site.caller != site.caller) vote.site.caller.reset();
    }
  }
  if (votes.empty()) return std::nullopt;
  Site site = std::ranges::max_element(votes, {}, [](const auto& it) {
                return it.second.count;
              })->second.site;
  site.approximate = site.approximate || votes.size() > 1;
  return site;
}

MaybeSite SiteLookup::site_of_row(Owner row) const {
  const auto places = by_row_.find(row);
  return places == by_row_.end() ? std::nullopt : site_among(places->second);
}

MaybeSite SiteLookup::site_of_function(NameId function) const {
  const auto places = by_function_.find(function);
  return places == by_function_.end() ? std::nullopt : site_among(places->second);
}

}  // namespace clgap
