// results.db, whose format is in docs/files.md. Each change is committed at
// once, and several runs may share a store.

#ifndef PRAGMATUNE_RUNTIME_STORE_STORE_H
#define PRAGMATUNE_RUNTIME_STORE_STORE_H

#include "runtime/measure/Measurement.h"
#include "runtime/plan/Value.h"
#include "runtime/store/Database.h"
#include "runtime/store/FinalChecks.h"
#include "runtime/store/SpaceNotes.h"

namespace pragmatune {

constexpr const char *DefaultStore = ".pragmatune/results.db";

/// The Method of another tuner's results, so that no run takes them for its
/// own.
constexpr std::string_view ImportedMethod = "imported";

/// What measurements must have in common to stand for each other.
struct Study {
  /// Plan::Name and Plan::Fingerprint.
  std::string Kernel, Fingerprint;
  std::string Device, Architecture, Driver;
  /// The compiler and its options, and how launches were timed.
  std::string Compiler, Method;
  Problem Size;
  /// Set by the store.
  std::int64_t Id = 0;
  /// The file that another tuner's results came from, and empty for our own. It
  /// is no part of the key.
  std::string Origin;
};

struct StoredResult {
  Config Values;
  Measurement Result;
  /// The value of `minimize` or `maximize`, negated for the latter.
  std::optional<double> Cost;
  /// In UTC. Empty stands for now.
  std::string MeasuredAt;
};

/// The times of each finalist, round by round. None where it failed.
using FinalTimes = std::map<Config, std::vector<double>>;

class Store {
public:
  enum class Access { ReadOnly, Create };
  /// Throws Error where the file is damaged, is no store, or is from a newer
  /// release. Access::Create brings an older store up to date.
  Store(const std::filesystem::path &Path, Access Mode);

  /// The id of Key, which is added if it is new.
  std::int64_t open(const Study &Key);
  /// The newest first.
  std::vector<Study> studies();

  /// Names one more file in the study's Origin.
  void addOrigin(std::int64_t StudyId, const std::string &Origin);
  SpaceNotes notes(std::int64_t StudyId);
  void saveNotes(std::int64_t StudyId, const SpaceNotes &Notes);

  /// In the order of measuring.
  void forEachResult(std::int64_t StudyId,
                     const std::function<void(StoredResult)> &Take);
  std::vector<StoredResult> results(std::int64_t StudyId);
  std::optional<StoredResult> find(std::int64_t StudyId, const Config &Values);
  /// Replaces any result for the same configuration.
  void save(std::int64_t StudyId, const StoredResult &New);
  void forget(std::int64_t StudyId, const Config &Values);

  /// The latest finals.
  FinalTimes finals(std::int64_t StudyId);
  /// Their joules, where those were measured.
  FinalTimes finalEnergies(std::int64_t StudyId);
  void saveFinals(std::int64_t StudyId, const FinalTimes &Times,
                  FinalTimes Joules = {});

  /// Returns the latest checks, if they were saved with the same Request: any
  /// text that identifies what they depend on. It needs Access::Create.
  std::optional<FinalChecks> checks(std::int64_t StudyId,
                                    const std::string &Request);
  void saveChecks(std::int64_t StudyId, const std::string &Request,
                  const FinalChecks &Checks);

  /// Request is any text that identifies a search.
  bool isFinished(std::int64_t StudyId, const std::string &Request);
  void markFinished(std::int64_t StudyId, const std::string &Request);

  /// Forgets the times of a study and that its searches finished. Failures
  /// stay.
  void reopen(std::int64_t StudyId);

  /// Makes all of Work's changes or, if it throws, none.
  void transact(const std::function<void()> &Work) { Data.transact(Work); }

private:
  /// Returns the version of the format, or 0 where there are no tables yet.
  std::int64_t formatOf(const std::filesystem::path &Path);
  Bindings decodeBindings(const std::string &Text) const;
  FinalTimes rounds(std::int64_t StudyId, std::string_view Column);
  StoredResult decodeResult(Database::Row R) const;

  Database Data;
};

} // namespace pragmatune

#endif
