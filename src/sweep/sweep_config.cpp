#include "sweep/sweep_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace clgap {
namespace {

constexpr std::uint64_t largest_size = INT32_MAX;
constexpr std::uint64_t largest_box = 1001;
constexpr std::size_t most_sizes = 200;
constexpr std::size_t most_implementations = 32;

constexpr std::array host_descriptions{"the direct loop on one thread", "the same on all cores",
                                       "running sums on all cores"};
constexpr std::array rung_descriptions{
    "dimension 0 down the rows, the sum in global memory, a double division for each tap",
    "dimension 0 along the rows", "the sum in a register, and one division",
    "running sums down the columns, then along the rows"};

std::vector<std::uint64_t> in_order(std::vector<std::uint64_t> sizes) {
  std::ranges::sort(sizes);
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

Implementation built_in(const ConfigValue& value) {
  std::vector<std::string_view> choices;
  for (const HostBlur blur : all_of<HostBlur>()) choices.push_back(name_of(blur));
  for (const Rung rung : all_of<Rung>()) choices.push_back(name_of(rung));
  const std::size_t chosen = value.choice(choices);
  const std::string name(choices[chosen]);
  if (chosen < enum_size<HostBlur>)
    return {name, host_descriptions.at(chosen), static_cast<HostBlur>(chosen)};
  const std::size_t rung = chosen - enum_size<HostBlur>;
  return {name, rung_descriptions.at(rung), static_cast<Rung>(rung)};
}

void read_implementations(const ConfigValue& list, SweepConfig& config) {
  const std::vector<ConfigValue> items = list.items();
  if (items.empty() || items.size() > most_implementations)
    list.refuse(fmt::format("give 1 to {} implementations.", most_implementations));
  for (const ConfigValue& item : items) {
    if (item.is_text() && !config.box)
      item.refuse(
          "only the box blur has built-in implementations. Give an object with your kernel.");
    const Implementation it =
        item.is_text()
            ? built_in(item)
            : Implementation{item.at("name").name(),
                             item.find("description") ? item.at("description").text() : "", item};
    if (std::ranges::count(config.implementations, it.name, &Implementation::name) > 0)
      item.refuse(fmt::format("{} is there twice. Give each implementation a name of its own.",
                              in_quotes(it.name)));
    config.implementations.push_back(it);
  }
}

double read_tolerance(const ConfigValue& value) {
  const std::string text(trimmed(value.spelling()));
  double tolerance = -1;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), tolerance);
  if (error != std::errc{} || end != text.data() + text.size() || !std::isfinite(tolerance) ||
      tolerance < 0)
    value.refuse(
        fmt::format("{} is not a tolerance. Write it like 0.0001 or 1e-4.", in_quotes(text)));
  return tolerance;
}

/// The direct blurs add box² values in single precision, and each addition may round by half a unit
/// in the last place of a result below 1.
double usual_tolerance(std::optional<std::uint64_t> box) {
  return box ? 1e-5 + (static_cast<double>(*box * *box) * 0x1p-25) : 1e-4;
}

}  // namespace

Variables SweepConfig::variables(std::uint64_t size) const {
  Variables all{{"size", size}};
  if (box) all["box"] = *box;
  return all;
}

std::uint64_t SweepConfig::elements_at(std::uint64_t size) const {
  constexpr std::uint64_t past_any_memory = std::uint64_t{1} << 50U;
  return elements ? elements->with(variables(size)).count(1, past_any_memory)
                  : std::min(size * size, past_any_memory);
}

SweepConfig read_sweep_config(const ConfigValue& root, std::string default_name) {
  if (root.find("steps") && root.find("iterations"))
    root.refuse("this is a cycle. Run it with `clgap cycle`.");
  root.allow_keys({"name", "computation", "box", "elements", "sizes", "limit", "tolerance",
                   "memory", "implementations"});
  SweepConfig config{.name = root.find("name") ? root.at("name").name() : std::move(default_name),
                     .elements = root.find("elements"),
                     .limit = std::chrono::seconds(2)};
  if (root.at("computation").choice(names("box-blur", "own")) == 0) {
    config.box = root.at("box").count(1, largest_box);
    if (config.elements)
      config.elements->refuse("the box blur's images are size * size. Remove the key.");
  } else if (const auto box = root.find("box")) {
    box->refuse("only the box blur has a box. Remove the key.");
  }

  const ConfigValue sizes = root.at("sizes");
  for (const ConfigValue& size : sizes.is_list() ? sizes.items() : std::vector{sizes})
    config.sizes.push_back(size.count(1, largest_size));
  if (config.sizes.empty() || config.sizes.size() > most_sizes)
    sizes.refuse(fmt::format("give 1 to {} sizes.", most_sizes));
  config.sizes = in_order(config.sizes);
  if (const auto limit = root.find("limit")) config.limit = limit->parsed(parse_limit);
  config.tolerance =
      root.find("tolerance") ? read_tolerance(root.at("tolerance")) : usual_tolerance(config.box);
  if (const auto memory = root.find("memory")) config.memory = memory->choice<MemoryKind>();
  read_implementations(root.at("implementations"), config);
  return config;
}

std::vector<std::uint64_t> parse_sizes(std::string_view list) {
  std::vector<std::uint64_t> sizes;
  for (const std::string& item : split(list, ',')) {
    if (item.size() == 3 && item[0] == '0')
      throw InputError("commas separate the sizes, so write 10000 and not 10,000.");
    sizes.push_back(parse_count(item));
    if (sizes.back() == 0 || sizes.back() > largest_size)
      throw InputError(
          fmt::format("{} is out of range. Give 1 to {}.", in_quotes(item), largest_size));
  }
  if (sizes.size() > most_sizes)
    throw InputError(fmt::format("give at most {} sizes.", most_sizes));
  return in_order(sizes);
}

std::optional<Nanos> parse_limit(std::string_view text) {
  if (lower_case(trimmed(text)) == "none") return std::nullopt;
  try {
    return parse_seconds(text);
  } catch (const InputError& error) {
    throw InputError(fmt::format(R"({} For no limit, give "none".)", error.what()));
  }
}

std::vector<Implementation> choose_implementations(const SweepConfig& config,
                                                   std::string_view list) {
  const std::vector<Implementation>& all = config.implementations;
  std::vector<std::string_view> known;
  known.reserve(all.size());
  for (const Implementation& it : all) known.emplace_back(it.name);
  std::vector<std::string> wanted;
  if (!config.box) wanted.push_back(all.at(0).name);
  for (const std::string& item : split(list, ',')) {
    const std::string& name = wanted.emplace_back(trimmed(item));
    if (std::ranges::count(known, name) == 0)
      throw InputError(
          fmt::format("the config has no {}. {}", in_quotes(name), suggestion(name, known)));
  }
  std::vector<Implementation> chosen;
  std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Implementation& it) {
    return std::ranges::count(wanted, it.name) > 0;
  });
  return chosen;
}

}  // namespace clgap
