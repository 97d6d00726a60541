#include "runtime/store/Database.h"

#include <array>
#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

namespace pragmatune {

namespace fs = std::filesystem;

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

bool isWritable(const fs::path &File) {
  const auto Allows = [](const fs::path &Path) {
    return access(Path.c_str(), W_OK) == 0 || errno == ENOENT;
  };
  return Allows(File) && Allows(File.parent_path());
}

/// Tries a lock on the file itself. That is safe only where this process cannot
/// be writing to it, since closing the file drops the process's other locks.
bool canLockForReading(const fs::path &File) {
  const Descriptor Opened(open(File.c_str(), O_RDONLY | O_CLOEXEC));
  struct flock Byte{.l_type = F_RDLCK, .l_whence = SEEK_SET, .l_len = 1};
  return fcntl(Opened.get(), F_SETLK, &Byte) == 0;
}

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

Database::Database(const fs::path &Path, bool Create,
                   std::int64_t ApplicationId)
    : Name(Path.string()), Connection(nullptr, sqlite3_close) {
  // An absolute path is never taken for a URI or for ":memory:".
  const fs::path File = resolvePath(Path);
  const bool Writable = isWritable(File);
  if (Create && !Writable)
    fail("the store '{}' is read-only; copy it, or name another with --store",
         Name);
  const bool UseFileLocks =
      Writable ? hasFileLocks(File.parent_path()) : canLockForReading(File);
  if (Writable && !UseFileLocks)
    LockPath = File.native() + ".lock";
  const std::optional<LinkLock> Held = lock();
  connect(File,
          !Writable ? SQLITE_OPEN_READONLY
                    : SQLITE_OPEN_READWRITE | (Create ? SQLITE_OPEN_CREATE : 0),
          UseFileLocks);
  const bool HasLog = usesWriteAheadLog();
  std::error_code Absent;
  if (HasLog && Create)
    leaveWriteAheadLog(File, UseFileLocks, ApplicationId);
  else if (HasLog ||
           (!Writable && fs::exists(File.native() + "-journal", Absent)))
    openCopy(File);
  // A commit outlives a crash of the machine, which a faulty kernel can cause.
  if (Create)
    run("PRAGMA synchronous = NORMAL");
}

void Database::connect(const fs::path &File, int Flags, bool UseFileLocks) {
  Statements.clear();
  Connection.reset();
  sqlite3 *Opened = nullptr;
  const int Code = sqlite3_open_v2(File.c_str(), &Opened, Flags,
                                   UseFileLocks ? nullptr : "unix-none");
  Connection.reset(Opened);
  check(Code);
  check(sqlite3_busy_timeout(Opened, PatienceMs));
}

/// Reads the file's header, since a query would already need shared memory.
bool Database::usesWriteAheadLog() const {
  constexpr int VersionOffset = 18, LogVersion = 2;
  sqlite3_file *File = nullptr;
  check(sqlite3_file_control(Connection.get(), "main",
                             SQLITE_FCNTL_FILE_POINTER,
                             static_cast<void *>(&File)));
  std::array<char, VersionOffset + 1> Header{};
  return File->pMethods &&
         File->pMethods->xRead(File, Header.data(), Header.size(), 0) ==
             SQLITE_OK &&
         std::string_view(Header.data(), Header.size()).starts_with("SQLite") &&
         Header[VersionOffset] == LogVersion;
}

/// Stores of format 1 were written with a write-ahead log. This moves what is
/// in the log into the database.
void Database::leaveWriteAheadLog(const fs::path &File, bool UseFileLocks,
                                  std::optional<std::int64_t> ApplicationId) {
  // The change needs the file to itself. Each try starts anew, since two runs
  // that kept their locks would wait for each other.
  constexpr int PauseMs = 10;
  int Code = SQLITE_BUSY;
  for (int Waited = 0; Code == SQLITE_BUSY && Waited < PatienceMs;
       Waited += PauseMs) {
    sqlite3_busy_timeout(Connection.get(), 0);
    // In this mode SQLite reads a log without shared memory.
    Code = sqlite3_exec(Connection.get(),
                        "PRAGMA locking_mode = EXCLUSIVE; "
                        "SELECT 1 FROM sqlite_master",
                        nullptr, nullptr, nullptr);
    if (Code == SQLITE_OK &&
        (!ApplicationId || integer("PRAGMA application_id") == ApplicationId ||
         integer("SELECT count(*) FROM sqlite_master") == 0))
      Code = sqlite3_exec(Connection.get(), "PRAGMA journal_mode = DELETE",
                          nullptr, nullptr, nullptr);
    if (Code != SQLITE_BUSY)
      check(Code);
    connect(File, SQLITE_OPEN_READWRITE, UseFileLocks);
    if (Code == SQLITE_BUSY)
      sqlite3_sleep(PauseMs);
  }
  if (Code == SQLITE_BUSY)
    fail("the store '{}' is in use by an older release; wait for that run, or "
         "name another with --store",
         Name);
}

/// Recovering a log or a journal changes the files, which a reader must not.
void Database::openCopy(const fs::path &File) {
  CopyFolder = std::make_unique<TemporaryDirectory>();
  const fs::path Copy = CopyFolder->path() / File.filename();
  for (const char *Suffix : {"", "-wal", "-journal"}) {
    const fs::path To = Copy.native() + Suffix;
    std::error_code Failure;
    if (copy_file(File.native() + Suffix, To, Failure))
      permissions(To, fs::perms::owner_read | fs::perms::owner_write);
    else if (Failure != std::errc::no_such_file_or_directory)
      fail("cannot copy the store '{}' to '{}': {}", Name, To.string(),
           Failure.message());
  }
  LockPath.clear();
  connect(Copy, SQLITE_OPEN_READWRITE, /*UseFileLocks=*/false);
  leaveWriteAheadLog(Copy, /*UseFileLocks=*/false, std::nullopt);
}

std::optional<LinkLock> Database::lock() const {
  if (LockPath.empty() ||
      (Connection && !sqlite3_get_autocommit(Connection.get())))
    return std::nullopt;
  return std::optional<LinkLock>(std::in_place, LockPath,
                                 std::chrono::milliseconds(PatienceMs));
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
  const std::optional<LinkLock> Held = lock();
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
  const std::optional<LinkLock> Held = lock();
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

} // namespace pragmatune
