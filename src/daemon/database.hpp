#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

struct sqlite3;

namespace clgap {

/// A connection to SQLite, for one thread at a time. Every failure is an InputError that names the
/// file.
class Database {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Parameter = std::variant<std::int64_t, std::string_view, Blob>;
  struct Value {
    std::int64_t number = 0;
    std::string bytes;
  };
  using Rows = std::vector<std::vector<Value>>;

  /// The file must be there.
  explicit Database(std::filesystem::path path);

  /// One statement, whose question marks take the parameters.
  Rows run(std::string_view sql, std::initializer_list<Parameter> parameters = {});

  /// All of what `change` runs happens, or none of it.
  template <class Change>
  void transact(Change change) {
    run("BEGIN IMMEDIATE");
    try {
      change();
      run("COMMIT");
    } catch (...) {
      roll_back();
      throw;
    }
  }

 private:
  void check(int status) const;
  void roll_back();

  std::filesystem::path path_;
  std::shared_ptr<sqlite3> connection_;
};

}  // namespace clgap
