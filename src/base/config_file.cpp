#include "base/config_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace clgap {

using nlohmann::json;

struct ConfigValue::Document {
  std::filesystem::path file;
  json root;
};

namespace {

/// The position after the string or comment that begins at `at`, or `at` if none does.
std::size_t past_string_or_comment(std::string_view text, std::size_t at) {
  const auto past = [&](std::string_view closer) {
    const std::size_t found = text.find(closer, at + 2);
    return found == std::string_view::npos ? text.size() : found + closer.size();
  };
  if (text.substr(at).starts_with("//")) return past("\n");
  if (text.substr(at).starts_with("/*")) return past("*/");
  if (text[at] != '"') return at;
  std::size_t end = at + 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2U : 1U;
  return std::min(end + 1, text.size());
}

/// Blanks trailing commas in place, so that the parser's line numbers still hold.
void blank_trailing_commas(std::string& text) {
  std::size_t comma = std::string::npos;
  for (std::size_t at = 0; at < text.size();) {
    const char letter = text[at];
    if ((letter == '}' || letter == ']') && comma != std::string::npos) text[comma] = ' ';
    const std::size_t next = past_string_or_comment(text, at);
    const bool comment = letter == '/' && next > at;
    if (!comment && !trimmed({&letter, 1}).empty()) comma = letter == ',' ? at : std::string::npos;
    at = std::max(next, at + 1);
  }
}

/// Refuses what the parser would take silently: a repeated key, and nesting without end.
class StructureCheck final : public json::json_sax_t {
 public:
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(std::int64_t /*value*/) override { return true; }
  bool number_unsigned(std::uint64_t /*value*/) override { return true; }
  bool number_float(double /*value*/, const std::string& /*text*/) override { return true; }
  bool string(std::string& /*value*/) override { return true; }
  bool binary(json::binary_t& /*value*/) override { return true; }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }
  bool key(std::string& name) override {
    if (keys_.back().insert(name).second) return true;
    throw InputError(
        fmt::format("the key {} stands twice in one object. Keep one.", in_quotes(name)));
  }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::exception& error) override {
    std::string_view message = error.what();
    message.remove_prefix(message.find("] ") + 2);
    constexpr std::string_view preamble = "parse error at ";
    if (message.starts_with(preamble)) message.remove_prefix(preamble.size());
    throw InputError(shortened(printable(message), 300) + ".");
  }

 private:
  bool open() {
    if (keys_.size() == ConfigValue::most_depth) {
      throw InputError(fmt::format("it nests deeper than the limit of {} levels.", keys_.size()));
    }
    keys_.emplace_back();
    return true;
  }
  bool close() {
    keys_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> keys_;
};

}  // namespace

ConfigValue::ConfigValue(std::shared_ptr<const Document> document, const json& value,
                         std::string key_path, Variables variables)
    : document_(std::move(document)),
      value_(&value),
      key_path_(std::move(key_path)),
      variables_(std::move(variables)) {}

ConfigValue ConfigValue::with(Variables variables) const {
  return {document_, *value_, key_path_, std::move(variables)};
}

ConfigValue ConfigValue::load(const std::filesystem::path& file) {
  return parse(read_file(file, most_bytes), file);
}

ConfigValue ConfigValue::parse(std::string text, const std::filesystem::path& file) {
  try {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
        text.find('\0') != std::string::npos) {
      throw InputError("it is UTF-16 or binary. Save it as UTF-8.");
    }
    if (trimmed(text).empty()) throw InputError("it is empty.");
    blank_trailing_commas(text);
    StructureCheck check;
    json::sax_parse(text, &check, json::input_format_t::json, true, true);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", in_quotes(file.string()), error.what()));
  }
  auto document =
      std::make_shared<Document>(Document{file, json::parse(text, nullptr, true, true)});
  return {document, document->root, ""};
}

std::string ConfigValue::where() const {
  const std::string file = in_quotes(document_->file.string());
  return key_path_.empty() ? file : file + ": " + shortened(printable(key_path_), 200);
}

void ConfigValue::refuse(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", where(), problem));
}

void ConfigValue::expect(bool holds, std::string_view what) const {
  if (holds) return;
  refuse(fmt::format("expected {}, but found {}.", what, shortened(printable(value_->dump()), 40)));
}

bool ConfigValue::is_text() const { return value_->is_string(); }
bool ConfigValue::is_list() const { return value_->is_array(); }
bool ConfigValue::is_object() const { return value_->is_object(); }

void ConfigValue::allow_keys(std::span<const std::string_view> keys) const {
  for (const std::string& key : this->keys()) {
    if (key == "$schema" || key == "description" || std::ranges::count(keys, key) > 0) continue;
    refuse(fmt::format("unknown key {}. {}", in_quotes(key), suggestion(key, keys)));
  }
}

std::optional<ConfigValue> ConfigValue::find(std::string_view key) const {
  expect(is_object(), "an object in { }");
  const auto member = value_->find(key);
  if (member == value_->end()) return std::nullopt;
  return ConfigValue(document_, *member,
                     fmt::format("{}{}{}", key_path_, key_path_.empty() ? "" : ".", key),
                     variables_);
}

ConfigValue ConfigValue::at(std::string_view key) const {
  std::optional<ConfigValue> member = find(key);
  if (!member) refuse(fmt::format("the key {} is missing.", in_quotes(key)));
  return std::move(*member);
}

std::vector<std::string> ConfigValue::keys() const {
  expect(is_object(), "an object in { }");
  std::vector<std::string> result;
  for (const auto& member : value_->items()) result.push_back(member.key());
  return result;
}

std::vector<ConfigValue> ConfigValue::items() const {
  expect(is_list(), "a list in [ ]");
  std::vector<ConfigValue> result;
  for (const json& item : *value_) {
    result.push_back(
        {document_, item, fmt::format("{}[{}]", key_path_, result.size()), variables_});
  }
  return result;
}

std::string ConfigValue::text() const {
  expect(is_text(), "text in quotes");
  return value_->get<std::string>();
}

std::string ConfigValue::spelling() const {
  expect(is_text() || value_->is_number(), "a number or text");
  if (!is_text()) return value_->dump();
  if (!is_formula(text(), variables_)) return text();
  try {
    return std::to_string(evaluate(text(), variables_));
  } catch (const InputError& error) {
    refuse(error.what());
  }
}

bool ConfigValue::flag() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

std::uint64_t ConfigValue::count(std::uint64_t least, std::uint64_t most) const {
  const std::uint64_t value = parsed(parse_count);
  if (value < least || value > most) {
    refuse(fmt::format("{} is out of range. Give {} to {}.", format_count(value),
                       format_count(least), format_count(most)));
  }
  return value;
}

std::uint64_t ConfigValue::bytes() const {
  const std::uint64_t value = parsed(parse_bytes);
  if (value == 0) refuse("a size must be at least 1 byte.");
  return value;
}

Nanos ConfigValue::duration() const {
  return parsed([](std::string_view text) { return parse_duration(text); });
}

std::filesystem::path ConfigValue::path() const { return document_->file.parent_path() / text(); }

std::filesystem::path ConfigValue::existing_file() const {
  std::filesystem::path file = path();
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) {
    refuse(fmt::format("there is no file {}. Paths are relative to the config.",
                       in_quotes(file.string())));
  }
  return file;
}

std::string ConfigValue::name() const {
  constexpr std::size_t longest_name = 256;
  std::string words = text();
  if (words.empty() || words.size() > longest_name) {
    refuse(fmt::format("a name must have 1 to {} bytes.", longest_name));
  }
  return words;
}

std::size_t ConfigValue::choice(std::span<const std::string_view> choices) const {
  return with({}).parsed([&](std::string_view text) { return parse_choice(text, choices); });
}

}  // namespace clgap
