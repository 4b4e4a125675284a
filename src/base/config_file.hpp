#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.hpp"
#include "base/error.hpp"
#include "base/formula.hpp"
#include "base/time.hpp"

namespace clgap {

/// A value in a config file: JSON, with comments and trailing commas. Every accessor throws an
/// InputError that names the file and the key.
class ConfigValue {
 public:
  static constexpr std::uint64_t most_bytes = 16U << 20U;
  static constexpr int most_depth = 32;

  static ConfigValue load(const std::filesystem::path& file);
  /// `file` is for messages, and for the folder that relative paths start from.
  static ConfigValue parse(std::string text, const std::filesystem::path& file);

  /// The same value, in which a number may be a formula of these variables.
  [[nodiscard]] ConfigValue with(Variables variables) const;

  [[noreturn]] void refuse(std::string_view problem) const;
  /// `"job.json": steps[2].args`
  [[nodiscard]] std::string where() const;

  [[nodiscard]] bool is_text() const;
  [[nodiscard]] bool is_list() const;
  [[nodiscard]] bool is_object() const;

  /// Refuses any other key, naming the nearest of these. "$schema" and "description" may stand
  /// anywhere.
  void allow_keys(std::span<const std::string_view> keys) const;
  void allow_keys(std::initializer_list<std::string_view> keys) const {
    allow_keys(std::span(keys.begin(), keys.size()));
  }
  [[nodiscard]] std::optional<ConfigValue> find(std::string_view key) const;
  [[nodiscard]] ConfigValue at(std::string_view key) const;
  [[nodiscard]] std::vector<std::string> keys() const;
  [[nodiscard]] std::vector<ConfigValue> items() const;

  [[nodiscard]] std::string text() const;
  /// A number or a string, as it was spelled; or the value of a formula.
  [[nodiscard]] std::string spelling() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::uint64_t count(std::uint64_t least, std::uint64_t most) const;
  [[nodiscard]] std::uint64_t bytes() const;
  [[nodiscard]] Nanos duration() const;
  [[nodiscard]] std::filesystem::path path() const;
  [[nodiscard]] std::filesystem::path existing_file() const;
  /// Text of 1 to 256 bytes.
  [[nodiscard]] std::string name() const;

  /// Its spelling as `parser` reads it. An InputError gains the place.
  template <class Parser>
  auto parsed(Parser parser) const {
    const std::string spelled = spelling();
    try {
      return parser(spelled);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  /// The position of this text among `choices`, whatever its case.
  [[nodiscard]] std::size_t choice(std::span<const std::string_view> choices) const;

  template <NamedEnum Enum>
  [[nodiscard]] Enum choice() const {
    return static_cast<Enum>(choice(enum_names(Enum{})));
  }

 private:
  struct Document;
  ConfigValue(std::shared_ptr<const Document> document, const nlohmann::json& value,
              std::string key_path, Variables variables = {});
  void expect(bool holds, std::string_view what) const;

  std::shared_ptr<const Document> document_;
  const nlohmann::json* value_;
  std::string key_path_;
  Variables variables_;
};

}  // namespace clgap
