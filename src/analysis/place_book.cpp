#include "analysis/place_book.hpp"

#include <algorithm>
#include <utility>

namespace clgap {
namespace {

using Source = SiteSeen::Source;

constexpr std::size_t most_places = 32768;
constexpr std::size_t most_sightings = 16;

}  // namespace

PlaceId PlaceBook::number(std::uint64_t key, Token token, std::optional<NameId> function) {
  auto& recent = recent_[(key * 0x9e3779b97f4a7c15U) >> 56U];
  if (recent.first == key) return recent.second;
  if (const auto known = ids_.find(key); known != ids_.end()) return (recent = *known).second;
  if (places_.size() == most_places) return PlaceId::none;
  const auto id = static_cast<PlaceId>(places_.size());
  places_.push_back({token, function});
  return ids_[key] = id;
}

PlaceId PlaceBook::of_command(Token token, Token previous, std::uint32_t repeats) {
  return number((index_of(previous) << 32U) | (index_of(token) << 4U) | (repeats << 1U), token, {});
}

PlaceId PlaceBook::of_call(NameId function, PlaceId last_command) {
  return number((index_of(function) << 32U) | (index_of(last_command) << 1U) | 1U,
                places_[index_of(last_command)].token, function);
}

void PlaceBook::add_name(const SiteNamed& site) {
  if (index_of(site.site) < most_sites) names_[site.site] = site;
}

void PlaceBook::add_sighting(PlaceId place, SiteId site, Source source) {
  if (place == PlaceId::none) return;
  Place& it = places_[index_of(place)];
  it.python = it.python || source == Source::python;
  const auto known = std::ranges::find_if(it.sightings, [&](const Sighting& other) {
    return other.site == site && other.source == source;
  });
  if (known != it.sightings.end()) {
    ++known->count;
  } else if (it.sightings.size() < most_sightings) {
    it.sightings.push_back({site, source, 1});
  }
}

void PlaceBook::add_neighbour(PlaceId place, PlaceId model) {
  const std::vector<Sighting>& seen = places_[index_of(model)].sightings;
  const auto best = std::ranges::max_element(
      seen, {}, [](const Sighting& it) { return std::pair(worth(it.source), it.count); });
  if (best != seen.end()) add_sighting(place, best->site, Source::later_python);
}

}  // namespace clgap
