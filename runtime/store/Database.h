// SQLite, with errors that say what to do about a store.

#ifndef PRAGMATUNE_RUNTIME_STORE_DATABASE_H
#define PRAGMATUNE_RUNTIME_STORE_DATABASE_H

#include "runtime/support/Error.h"

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <variant>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace pragmatune {

class Database {
public:
  /// A value for a `?`.
  struct Binding
      : std::variant<std::monostate, std::int64_t, double, std::string> {
    using variant::variant;
    template <typename T>
    Binding(const std::optional<T> &Maybe)
        : variant(Maybe ? variant(*Maybe) : variant()) {}
  };

  /// Each of its getters reads the next column.
  class Row {
  public:
    explicit Row(sqlite3_stmt *Statement) : Statement(Statement) {}
    std::string text();
    std::optional<std::int64_t> integer();
    std::optional<double> real();

  private:
    sqlite3_stmt *Statement;
    int Column = 0;
  };

  Database(const std::filesystem::path &Path, bool Create);

  /// Runs one statement, which is prepared on its first use.
  void run(const std::string &Sql, const std::vector<Binding> &Values = {},
           const std::function<void(Row)> &OnRow = nullptr);
  std::optional<std::int64_t> integer(const std::string &Sql,
                                      const std::vector<Binding> &Values = {});
  /// Does all of Work or, if it throws, none. Calls may nest.
  void transact(const std::function<void()> &Work);
  /// Lets readers and a writer work at once, and makes a commit cheap.
  void useWriteAheadLog();

  [[noreturn]] void failDamaged(std::string_view Cause) const;

private:
  void check(int Code) const;

  std::string Name;
  std::unique_ptr<sqlite3, int (*)(sqlite3 *)> Connection;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)>>
      Statements;
};

} // namespace pragmatune

#endif
