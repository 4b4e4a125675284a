#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/timeline.hpp"
#include "trace/events.hpp"

namespace clgap {

/// What makes two commands the same step of a loop: their row, which has one type, and their
/// device.
enum class Token : std::uint32_t { none = UINT32_MAX };

constexpr Token token_of(Owner row, CommandType type, DeviceId device) {
  return static_cast<Token>((index_of(row) << 14U) | (index_of(type) << 10U) |
                            (index_of(device) % 1024));
}
constexpr Owner row_of(Token token) { return static_cast<Owner>(index_of(token) >> 14U); }
constexpr CommandType type_of(Token token) {
  return static_cast<CommandType>((index_of(token) >> 10U) % 16);
}
constexpr std::size_t device_of(Token token) { return index_of(token) % 1024; }

/// A place in a program, as far as its calls tell: a command and the one before it, or another call
/// and the command before that. Places past the limit are all `none`.
enum class PlaceId : std::uint16_t { none };

/// Under Python, even a line nearby says more than the extension module's own frame.
constexpr int worth(SiteSeen::Source source) {
  if (source == SiteSeen::Source::python) return 2;
  return source == SiteSeen::Source::later_python ? 1 : 0;
}

/// Numbers the places of a program, and keeps the sites that were seen at each.
class PlaceBook {
 public:
  struct Sighting {
    SiteId site;
    SiteSeen::Source source;
    std::uint32_t count = 0;
  };
  struct Place {
    Token token = Token::none;       // of its command, or of the last before it
    std::optional<NameId> function;  // of a call that is no enqueue
    bool python = false;
    std::vector<Sighting> sightings;
  };

  /// `repeats` counts the commands of this token just before it.
  PlaceId of_command(Token token, Token previous, std::uint32_t repeats);
  PlaceId of_call(NameId function, PlaceId last_command);

  void add_name(const SiteNamed& site);
  void add_sighting(PlaceId place, SiteId site, SiteSeen::Source source);
  /// Notes the Python line of `model` as one that is near `place`.
  void add_neighbour(PlaceId place, PlaceId model);
  [[nodiscard]] bool has_python_line(PlaceId place) const {
    return places_[index_of(place)].python;
  }

  [[nodiscard]] std::span<const Place> places() const { return places_; }
  /// Null if the site has no name, or none yet.
  [[nodiscard]] const SiteNamed* name(SiteId site) const {
    const auto found = names_.find(site);
    return found == names_.end() ? nullptr : &found->second;
  }

 private:
  PlaceId number(std::uint64_t key, Token token, std::optional<NameId> function);

  std::unordered_map<std::uint64_t, PlaceId> ids_;
  /// Before `ids_`, because every enqueue and wait is looked up. No key has all bits set.
  std::vector<std::pair<std::uint64_t, PlaceId>> recent_{256, {UINT64_MAX, PlaceId::none}};
  std::vector<Place> places_{1};
  std::unordered_map<SiteId, SiteNamed> names_;
};

}  // namespace clgap
