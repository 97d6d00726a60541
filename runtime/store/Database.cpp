#include "runtime/store/Database.h"

#include <sqlite3.h>

namespace pragmatune {

namespace {

/// Other runs hold the lock for a commit at a time.
constexpr int PatienceMs = 60'000;

struct Binder {
  sqlite3_stmt *Statement;
  int Position;

  int operator()(std::monostate) const {
    return sqlite3_bind_null(Statement, Position);
  }
  int operator()(std::int64_t Number) const {
    return sqlite3_bind_int64(Statement, Position, Number);
  }
  int operator()(double Number) const {
    return sqlite3_bind_double(Statement, Position, Number);
  }
  int operator()(const std::string &Text) const {
    return sqlite3_bind_text64(Statement, Position, Text.data(), Text.size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
};

} // namespace

std::string Database::Row::text() {
  const auto *Text =
      reinterpret_cast<const char *>(sqlite3_column_text(Statement, Column));
  const int Size = sqlite3_column_bytes(Statement, Column++);
  return Text ? std::string(Text, Size) : "";
}

std::optional<std::int64_t> Database::Row::integer() {
  if (sqlite3_column_type(Statement, Column++) == SQLITE_NULL)
    return std::nullopt;
  return sqlite3_column_int64(Statement, Column - 1);
}

std::optional<double> Database::Row::real() {
  if (sqlite3_column_type(Statement, Column++) == SQLITE_NULL)
    return std::nullopt;
  return sqlite3_column_double(Statement, Column - 1);
}

Database::Database(const std::filesystem::path &Path, bool Create)
    : Name(Path.string()), Connection(nullptr, sqlite3_close) {
  sqlite3 *Opened = nullptr;
  // An absolute path is never taken for a URI or for ":memory:".
  const int Code = sqlite3_open_v2(
      absolute(Path).c_str(), &Opened,
      SQLITE_OPEN_READWRITE | (Create ? SQLITE_OPEN_CREATE : 0), nullptr);
  Connection.reset(Opened);
  check(Code);
  check(sqlite3_busy_timeout(Opened, PatienceMs));
}

void Database::failDamaged(std::string_view Cause) const {
  fail("the store '{}' is damaged ({}); move it away, or name another with "
       "--store",
       Name, Cause);
}

void Database::check(int Code) const {
  if (Code == SQLITE_OK || Code == SQLITE_ROW || Code == SQLITE_DONE)
    return;
  const char *Cause = sqlite3_errmsg(Connection.get());
  // The statements are fixed, so an error in one means that a table is missing.
  if (Code == SQLITE_CORRUPT || Code == SQLITE_NOTADB || Code == SQLITE_ERROR)
    failDamaged(Cause);
  fail("cannot use the store '{}': {}{}", Name, Cause,
       Code == SQLITE_IOERR ? "; is the disk full?" : "");
}

void Database::run(const std::string &Sql, const std::vector<Binding> &Values,
                   const std::function<void(Row)> &OnRow) {
  auto &Prepared =
      Statements.try_emplace(Sql, nullptr, sqlite3_finalize).first->second;
  if (!Prepared) {
    sqlite3_stmt *New = nullptr;
    check(sqlite3_prepare_v2(Connection.get(), Sql.c_str(), -1, &New, nullptr));
    Prepared.reset(New);
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)> Active(
      Prepared.get(), sqlite3_reset);
  int Position = 0;
  for (const Binding::variant &V : Values)
    check(std::visit(Binder{Active.get(), ++Position}, V));
  int Code = 0;
  while ((Code = sqlite3_step(Active.get())) == SQLITE_ROW)
    if (OnRow)
      OnRow(Row(Active.get()));
  check(Code);
}

std::optional<std::int64_t>
Database::integer(const std::string &Sql, const std::vector<Binding> &Values) {
  std::optional<std::int64_t> Result;
  run(Sql, Values, [&](Row R) { Result = R.integer(); });
  return Result;
}

void Database::transact(const std::function<void()> &Work) {
  if (!sqlite3_get_autocommit(Connection.get())) {
    Work();
    return;
  }
  run("BEGIN IMMEDIATE");
  try {
    Work();
    run("COMMIT");
  } catch (...) {
    // SQLite has rolled back by itself after some errors, so this may fail.
    sqlite3_exec(Connection.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

void Database::useWriteAheadLog() {
  // This change of mode does not wait for a lock by itself.
  constexpr int PauseMs = 10;
  int Code = SQLITE_BUSY;
  for (int Waited = 0; Waited < PatienceMs; Waited += PauseMs) {
    Code = sqlite3_exec(Connection.get(), "PRAGMA journal_mode = WAL", nullptr,
                        nullptr, nullptr);
    if (Code != SQLITE_BUSY)
      break;
    sqlite3_sleep(PauseMs);
  }
  check(Code);
  run("PRAGMA synchronous = NORMAL");
}

} // namespace pragmatune
