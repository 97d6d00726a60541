// The store and FILE.tuned.toml, as recordings.

#include "runtime/recording/Formats.h"
#include "runtime/store/Store.h"
#include "runtime/store/TunedFile.h"

namespace pragmatune {
namespace {

/// The parameters are those of Notes, or else of the first result. A result
/// with others is left out.
class Collector {
public:
  explicit Collector(SpaceNotes Notes) : Notes(std::move(Notes)) {}

  void add(const Config &Named, Measurement Result) {
    if (!Rows) {
      std::vector<std::string> Names;
      Names.reserve(Named.size());
      for (const Parameter &Param : Notes.Parameters)
        Names.push_back(Param.Name);
      if (Names.empty())
        for (const auto &[Name, V] : Named)
          Names.push_back(Name);
      Rows.emplace(Names);
    }
    std::vector<Value> Values;
    for (const std::string &Name : Rows->names())
      if (const auto Found = Named.find(Name); Found != Named.end())
        Values.push_back(Found->second);
    if (Values.size() == Rows->names().size() && Values.size() == Named.size())
      Rows->add(Values, std::move(Result));
  }

  template <typename Key> Recording finish(const Key &Of) {
    Recording Made = Rows ? std::move(*Rows).finish(Notes) : Recording();
    Made.Kernel = Of.Kernel;
    Made.Device = Of.Device;
    Made.Size = Of.Size;
    return Made;
  }

private:
  SpaceNotes Notes;
  std::optional<RecordingBuilder> Rows;
};

} // namespace

std::vector<Recording> readStoreRecordings(const std::filesystem::path &Path) {
  Store Stored(Path, Store::Access::ReadOnly);
  std::vector<Recording> Result;
  for (const Study &S : Stored.studies()) {
    Collector Rows(Stored.notes(S.Id));
    Stored.forEachResult(S.Id, [&](StoredResult Row) {
      Rows.add(Row.Values, std::move(Row.Result));
    });
    Recording &Made = Result.emplace_back(Rows.finish(S));
    Made.Origin = S.Origin;
    Made.Fingerprint = S.Origin.empty() ? S.Fingerprint : "";
    Made.Finals = Stored.finals(S.Id);
  }
  return Result;
}

std::vector<Recording> readTunedRecordings(const std::filesystem::path &Path) {
  std::vector<Recording> Result;
  for (const TunedResult &R : readTunedFile(Path)) {
    SpaceNotes Notes{.HasDefault = true, .Whole = false};
    for (const auto &[Name, V] : R.Default.Values)
      Notes.Parameters.push_back({.Name = Name, .Default = V});
    Notes.Objective = R.Best.Objective ? "another objective" : "";
    Collector Rows(Notes);
    for (const TimedConfig *C : R.verified())
      Rows.add(C->Values, {.TimeMs = {C->TimeMs, C->TimeMs, C->TimeMs}});
    Recording &Made = Result.emplace_back(Rows.finish(R));
    Made.Fingerprint = R.Fingerprint;
    Made.OnlyFinalists = true;
  }
  return Result;
}

} // namespace pragmatune
