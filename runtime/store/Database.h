// SQLite, with errors that say what to do about a store.
//
// A store often lives in a cluster's network home folder. So it uses a rollback
// journal, which needs no shared memory and leaves each commit in the database
// file itself, and it brings its own lock where the file system has none.

#ifndef PRAGMATUNE_RUNTIME_STORE_DATABASE_H
#define PRAGMATUNE_RUNTIME_STORE_DATABASE_H

#include "runtime/support/Error.h"
#include "runtime/support/Files.h"
#include "runtime/support/LinkLock.h"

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

  /// Without Create, the file and its folder may be read-only. A database with
  /// another ApplicationId is opened, but never converted.
  Database(const std::filesystem::path &Path, bool Create,
           std::int64_t ApplicationId);

  /// Runs one statement, which is prepared on its first use.
  void run(const std::string &Sql, const std::vector<Binding> &Values = {},
           const std::function<void(Row)> &OnRow = nullptr);
  std::optional<std::int64_t> integer(const std::string &Sql,
                                      const std::vector<Binding> &Values = {});
  /// Does all of Work or, if it throws, none. Calls may nest.
  void transact(const std::function<void()> &Work);

  [[noreturn]] void failDamaged(std::string_view Cause) const;

private:
  void connect(const std::filesystem::path &File, int Flags, bool UseFileLocks);
  bool usesWriteAheadLog() const;
  void leaveWriteAheadLog(const std::filesystem::path &File, bool UseFileLocks,
                          std::optional<std::int64_t> ApplicationId);
  void openCopy(const std::filesystem::path &File);
  /// Takes the lock that stands in for the file system's, if one does.
  std::optional<LinkLock> lock() const;
  void check(int Code) const;

  std::string Name;
  /// Empty where SQLite's own locks work.
  std::filesystem::path LockPath;
  /// Holds a copy of a store that could not be read without changing it.
  std::unique_ptr<TemporaryDirectory> CopyFolder;
  std::unique_ptr<sqlite3, int (*)(sqlite3 *)> Connection;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt *)>>
      Statements;
};

} // namespace pragmatune

#endif
