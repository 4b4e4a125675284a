#include "daemon/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"

namespace clgap {
namespace {

// No destructor: the parameters outlive the statement.
int bind(sqlite3_stmt* statement, int position, std::int64_t number) {
  return sqlite3_bind_int64(statement, position, number);
}

int bind(sqlite3_stmt* statement, int position, std::string_view text) {
  return sqlite3_bind_text64(statement, position, text.empty() ? "" : text.data(), text.size(),
                             nullptr, SQLITE_UTF8);
}

int bind(sqlite3_stmt* statement, int position, Database::Blob blob) {
  return sqlite3_bind_blob64(statement, position, blob.bytes.empty() ? "" : blob.bytes.data(),
                             blob.bytes.size(), nullptr);
}

}  // namespace

Database::Database(std::filesystem::path path) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  const int status = sqlite3_open_v2(path_.c_str(), &opened,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOFOLLOW, nullptr);
  connection_.reset(opened, sqlite3_close_v2);
  check(status);
  constexpr int patience_ms = 500;
  check(sqlite3_busy_timeout(opened, patience_ms));
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  throw InputError(fmt::format("the history {}: {}.{}", in_quotes(path_.string()),
                               sqlite3_errmsg(connection_.get()),
                               damaged ? " Move it away to begin a new one." : ""));
}

Database::Rows Database::run(std::string_view sql, std::initializer_list<Parameter> parameters) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &statement,
                           nullptr));
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  int position = 0;
  for (const Parameter& parameter : parameters)
    check(std::visit([&](auto it) { return bind(statement, ++position, it); }, parameter));

  Rows rows;
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    std::vector<Value>& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      Value& value = row.emplace_back();
      if (sqlite3_column_type(statement, column) == SQLITE_INTEGER) {
        value.number = sqlite3_column_int64(statement, column);
      } else if (const void* bytes = sqlite3_column_blob(statement, column)) {
        value.bytes.assign(static_cast<const char*>(bytes),
                           static_cast<std::size_t>(sqlite3_column_bytes(statement, column)));
      }
    }
  }
  check(status);
  return rows;
}

// It fails only where SQLite has rolled back by itself.
void Database::roll_back() {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

}  // namespace clgap
