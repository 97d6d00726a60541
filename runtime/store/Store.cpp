#include "runtime/store/Store.h"

#include "runtime/plan/ValueJson.h"
#include "runtime/support/Files.h"

#include <algorithm>

namespace pragmatune {

namespace {

constexpr std::int64_t FormatVersion = 2;
/// "PTun".
constexpr std::int64_t ApplicationId = 0x5054756e;

constexpr std::array Schema = {
    R"(CREATE TABLE studies (
  id INTEGER PRIMARY KEY,
  kernel TEXT NOT NULL, fingerprint TEXT NOT NULL,
  device TEXT NOT NULL, architecture TEXT NOT NULL, driver TEXT NOT NULL,
  compiler TEXT NOT NULL, method TEXT NOT NULL, problem TEXT NOT NULL,
  origin TEXT NOT NULL, space TEXT NOT NULL DEFAULT '{"parameters":[]}',
  UNIQUE (kernel, fingerprint, device, architecture, driver, compiler, method, problem)))",
    R"(CREATE TABLE measurements (
  id INTEGER PRIMARY KEY,
  study INTEGER NOT NULL REFERENCES studies, config TEXT NOT NULL,
  status TEXT NOT NULL, message TEXT NOT NULL,
  time_ms REAL, low_ms REAL, high_ms REAL,
  samples INTEGER NOT NULL, rough INTEGER NOT NULL, cost REAL,
  registers INTEGER, shared_bytes INTEGER, spill_bytes INTEGER, clock_mhz REAL,
  timeout_s REAL, compile_s REAL, verify_s REAL, run_s REAL, search_s REAL,
  flops REAL, bytes REAL, energy_j REAL, measured_at TEXT NOT NULL,
  UNIQUE (study, config)))",
    R"(CREATE TABLE finals (
  study INTEGER NOT NULL REFERENCES studies, config TEXT NOT NULL,
  times_ms TEXT NOT NULL, energies_j TEXT NOT NULL,
  PRIMARY KEY (study, config)))",
    R"(CREATE TABLE searches (
  study INTEGER NOT NULL REFERENCES studies, request TEXT NOT NULL,
  PRIMARY KEY (study, request)))"};

/// Format 2 is format 1 with this table.
constexpr const char *ChecksTable = R"(CREATE TABLE checks (
  study INTEGER PRIMARY KEY REFERENCES studies, request TEXT NOT NULL,
  verdicts TEXT NOT NULL))";

constexpr std::string_view StudyColumns =
    "kernel, fingerprint, device, architecture, driver, compiler, method, "
    "problem";
constexpr std::string_view ResultColumns =
    "config, status, message, time_ms, low_ms, high_ms, samples, rough, cost, "
    "registers, shared_bytes, spill_bytes, clock_mhz, timeout_s, compile_s, "
    "verify_s, run_s, search_s, flops, bytes, energy_j, measured_at";

std::string encode(const Bindings &Values) { return toJson(Values).dump(); }

std::filesystem::path withFolder(const std::filesystem::path &Path,
                                 Store::Access Mode) {
  const std::filesystem::path Folder = Path.parent_path();
  if (Mode == Store::Access::Create && !Folder.empty() && !exists(Folder)) {
    createDirectories(Folder);
    if (Folder.filename() == ".pragmatune")
      replaceFile(Folder / ".gitignore", "*\n");
  }
  return Path;
}

} // namespace

Store::Store(const std::filesystem::path &Path, Access Mode)
    : Data(withFolder(Path, Mode), Mode == Access::Create, ApplicationId) {
  const std::int64_t Version = formatOf(Path);
  if (Mode == Access::ReadOnly) {
    if (Version == 0)
      fail("the store '{}' is empty", Path.string());
    return;
  }
  if (Version == FormatVersion)
    return;
  Data.transact([&] {
    // Another run may have got here first.
    const std::int64_t Found = formatOf(Path);
    if (Found < 1)
      for (const char *Table : Schema)
        Data.run(Table);
    if (Found < 2)
      Data.run(ChecksTable);
    Data.run(fmt::format("PRAGMA application_id = {}", ApplicationId));
    Data.run(fmt::format("PRAGMA user_version = {}", FormatVersion));
  });
}

std::int64_t Store::formatOf(const std::filesystem::path &Path) {
  std::optional<std::int64_t> Owner, Version, Tables;
  Data.run("SELECT application_id, user_version, (SELECT count(*) FROM "
           "sqlite_master) FROM pragma_application_id, pragma_user_version",
           {}, [&](Database::Row R) {
             Owner = R.integer();
             Version = R.integer();
             Tables = R.integer();
           });
  if (Owner == 0 && Version == 0 && Tables == 0)
    return 0;
  if (Owner != ApplicationId)
    fail("'{}' is a database, but no pragmatune store; name another with "
         "--store",
         Path.string());
  if (Version > FormatVersion)
    fail("the store '{}' is from a newer release (format {}, where this one "
         "reads {}); upgrade pragmatune, or name another with --store",
         Path.string(), Version.value_or(0), FormatVersion);
  return Version.value_or(0);
}

Bindings Store::decodeBindings(const std::string &Text) const {
  try {
    return toBindings(Json::parse(Text));
  } catch (const std::exception &) {
    Data.failDamaged("a configuration cannot be read");
  }
}

std::int64_t Store::open(const Study &Key) {
  std::vector<Database::Binding> Values = {
      Key.Kernel,       Key.Fingerprint,  Key.Device,
      Key.Architecture, Key.Driver,       Key.Compiler,
      Key.Method,       encode(Key.Size), Key.Origin};
  const std::string Marks = "?, ?, ?, ?, ?, ?, ?, ?";
  Data.run(
      fmt::format("INSERT OR IGNORE INTO studies ({}, origin) VALUES ({}, ?)",
                  StudyColumns, Marks),
      Values);
  Values.pop_back();
  const std::optional<std::int64_t> Id =
      Data.integer(fmt::format("SELECT id FROM studies WHERE ({}) = ({})",
                               StudyColumns, Marks),
                   Values);
  if (!Id)
    Data.failDamaged("a row has vanished");
  return *Id;
}

std::vector<Study> Store::studies() {
  std::vector<Study> All;
  Data.run(fmt::format("SELECT {}, id, origin FROM studies ORDER BY id DESC",
                       StudyColumns),
           {}, [&](Database::Row R) {
             All.push_back({R.text(), R.text(), R.text(), R.text(), R.text(),
                            R.text(), R.text(), decodeBindings(R.text()),
                            R.integer().value_or(0), R.text()});
           });
  return All;
}

void Store::addOrigin(std::int64_t StudyId, const std::string &Origin) {
  Data.run("UPDATE studies SET origin = origin || ', ' || ?1 WHERE id = ?2 AND "
           "instr(origin || ',', ?1 || ',') = 0",
           {Origin, StudyId});
}

SpaceNotes Store::notes(std::int64_t StudyId) {
  SpaceNotes Notes;
  Data.run("SELECT space FROM studies WHERE id = ?", {StudyId},
           [&](Database::Row R) {
             try {
               Notes = toSpaceNotes(Json::parse(R.text()));
             } catch (const std::exception &) {
               Data.failDamaged("a space cannot be read");
             }
           });
  return Notes;
}

void Store::saveNotes(std::int64_t StudyId, const SpaceNotes &Notes) {
  Data.run("UPDATE studies SET space = ? WHERE id = ?",
           {toJson(Notes).dump(), StudyId});
}

StoredResult Store::decodeResult(Database::Row R) const {
  StoredResult Row{decodeBindings(R.text())};
  Measurement &M = Row.Result;
  const std::optional<Status> Outcome = toStatus(R.text());
  if (!Outcome)
    Data.failDamaged("a result has an unknown status");
  M.Outcome = *Outcome;
  M.Message = R.text();
  const auto Real = [&] { return R.real().value_or(0); };
  M.TimeMs = {Real(), Real(), Real()};
  M.Samples = R.integer().value_or(0);
  M.Rough = R.integer() == 1;
  Row.Cost = R.real();
  M.Usage = {R.integer(), R.integer(), R.integer()};
  M.ClockMhz = R.real();
  for (double *Figure : {&M.TimeoutSeconds, &M.CompileSeconds, &M.VerifySeconds,
                         &M.RunSeconds, &M.SearchSeconds, &M.Flops, &M.Bytes})
    *Figure = Real();
  M.EnergyJ = R.real();
  Row.MeasuredAt = R.text();
  return Row;
}

void Store::forEachResult(std::int64_t StudyId,
                          const std::function<void(StoredResult)> &Take) {
  Data.run(
      fmt::format("SELECT {} FROM measurements WHERE study = ? ORDER BY id",
                  ResultColumns),
      {StudyId}, [&](Database::Row R) { Take(decodeResult(R)); });
}

std::vector<StoredResult> Store::results(std::int64_t StudyId) {
  std::vector<StoredResult> All;
  forEachResult(StudyId,
                [&](StoredResult Row) { All.push_back(std::move(Row)); });
  return All;
}

std::optional<StoredResult> Store::find(std::int64_t StudyId,
                                        const Config &Values) {
  std::optional<StoredResult> Found;
  Data.run(
      fmt::format("SELECT {} FROM measurements WHERE study = ? AND config = ?",
                  ResultColumns),
      {StudyId, encode(Values)},
      [&](Database::Row R) { Found = decodeResult(R); });
  return Found;
}

void Store::save(std::int64_t StudyId, const StoredResult &New) {
  const Measurement &M = New.Result;
  const auto IfOk = [&](double Ms) {
    return M.ok() ? std::optional(Ms) : std::nullopt;
  };
  const auto IfKnown = [](double Work) {
    return Work > 0 ? std::optional(Work) : std::nullopt;
  };
  Data.run(
      fmt::format("INSERT OR REPLACE INTO measurements (study, {}) VALUES "
                  "(?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, "
                  "?, ?, ?, ?, coalesce(nullif(?, ''), CURRENT_TIMESTAMP))",
                  ResultColumns),
      {StudyId,
       encode(New.Values),
       std::string(toString(M.Outcome)),
       M.Message,
       IfOk(M.TimeMs.Median),
       IfOk(M.TimeMs.Low),
       IfOk(M.TimeMs.High),
       static_cast<std::int64_t>(M.Samples),
       std::int64_t{M.Rough},
       New.Cost,
       M.Usage.Registers,
       M.Usage.SharedBytes,
       M.Usage.SpillBytes,
       M.ClockMhz,
       M.TimeoutSeconds,
       M.CompileSeconds,
       M.VerifySeconds,
       M.RunSeconds,
       M.SearchSeconds,
       IfKnown(M.Flops),
       IfKnown(M.Bytes),
       M.EnergyJ,
       New.MeasuredAt});
}

void Store::forget(std::int64_t StudyId, const Config &Values) {
  Data.run("DELETE FROM measurements WHERE study = ? AND config = ?",
           {StudyId, encode(Values)});
}

FinalTimes Store::finals(std::int64_t StudyId) {
  return rounds(StudyId, "times_ms");
}

FinalTimes Store::finalEnergies(std::int64_t StudyId) {
  return rounds(StudyId, "energies_j");
}

FinalTimes Store::rounds(std::int64_t StudyId, std::string_view Column) {
  FinalTimes Times;
  Data.run(fmt::format("SELECT config, {} FROM finals WHERE study = ?", Column),
           {StudyId}, [&](Database::Row R) {
             std::vector<double> &Rounds = Times[decodeBindings(R.text())];
             try {
               Json::parse(R.text()).get_to(Rounds);
             } catch (const Json::exception &) {
               Data.failDamaged("the times of a finalist cannot be read");
             }
           });
  return Times;
}

void Store::saveFinals(std::int64_t StudyId, const FinalTimes &Times,
                       FinalTimes Joules) {
  Data.transact([&] {
    Data.run("DELETE FROM finals WHERE study = ?", {StudyId});
    for (const auto &[Values, Rounds] : Times)
      Data.run("INSERT INTO finals (study, config, times_ms, energies_j) "
               "VALUES (?, ?, ?, ?)",
               {StudyId, encode(Values), Json(Rounds).dump(),
                Json(Joules[Values]).dump()});
  });
}

std::optional<FinalChecks> Store::checks(std::int64_t StudyId,
                                         const std::string &Request) {
  std::optional<FinalChecks> Checks;
  Data.run("SELECT verdicts FROM checks WHERE study = ? AND request = ?",
           {StudyId, Request}, [&](Database::Row R) {
             try {
               Checks = toFinalChecks(Json::parse(R.text()));
             } catch (const std::exception &) {
               Data.failDamaged("the checks of a final cannot be read");
             }
           });
  return Checks;
}

void Store::saveChecks(std::int64_t StudyId, const std::string &Request,
                       const FinalChecks &Checks) {
  // A message may quote a source file that is not UTF-8.
  Data.run(
      "INSERT OR REPLACE INTO checks (study, request, verdicts) "
      "VALUES (?, ?, ?)",
      {StudyId, Request,
       toJson(Checks).dump(-1, ' ', false, Json::error_handler_t::replace)});
}

bool Store::isFinished(std::int64_t StudyId, const std::string &Request) {
  return Data
      .integer("SELECT 1 FROM searches WHERE study = ? AND request = ?",
               {StudyId, Request})
      .has_value();
}

void Store::reopen(std::int64_t StudyId) {
  Data.transact([&] {
    Data.run("DELETE FROM measurements WHERE study = ? AND status = 'ok'",
             {StudyId});
    Data.run("DELETE FROM searches WHERE study = ?", {StudyId});
  });
}

void Store::markFinished(std::int64_t StudyId, const std::string &Request) {
  Data.run("INSERT OR IGNORE INTO searches (study, request) VALUES (?, ?)",
           {StudyId, Request});
}

} // namespace pragmatune
