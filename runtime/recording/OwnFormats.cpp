// The store and FILE.tuned.toml, as recordings.

#include "runtime/recording/Formats.h"
#include "runtime/store/Store.h"
#include "runtime/store/TunedFile.h"

#include <algorithm>

namespace pragmatune {

/// The parameters are those of the last result, and others are left out.
static Recording collect(const std::vector<StoredResult> &Results,
                         std::string Kernel, std::string Device,
                         const Problem &Size) {
  std::vector<std::string> Names;
  if (!Results.empty())
    for (const auto &[Name, V] : Results.back().Values)
      Names.push_back(Name);
  RecordingBuilder Rows(Names);
  for (const StoredResult &R : Results) {
    std::vector<Value> Values;
    for (const std::string &Name : Names)
      if (const auto Found = R.Values.find(Name); Found != R.Values.end())
        Values.push_back(Found->second);
    if (Values.size() == Names.size() && Values.size() == R.Values.size())
      Rows.add(Values, R.Result);
  }
  Recording Made = std::move(Rows).finish();
  Made.Kernel = std::move(Kernel);
  Made.Device = std::move(Device);
  Made.Size = toString(Size);
  return Made;
}

std::vector<Recording> readStoreRecordings(const std::filesystem::path &Path) {
  Store Stored(Path, Store::Access::ReadOnly);
  std::vector<Recording> Result;
  for (const Study &S : Stored.studies())
    Result.push_back(collect(Stored.results(S.Id), S.Kernel, S.Device, S.Size));
  return Result;
}

std::vector<Recording> readTunedRecordings(const std::filesystem::path &Path) {
  std::vector<Recording> Result;
  for (TunedResult &R : readTunedFile(Path)) {
    R.Finalists.insert(R.Finalists.end(), {R.Default, R.Best});
    std::vector<StoredResult> Results;
    Results.reserve(R.Finalists.size());
    for (const TimedConfig &C : R.Finalists)
      Results.push_back({C.Values, {.TimeMs = {C.TimeMs, C.TimeMs, C.TimeMs}}});
    Result.push_back(collect(Results, R.Kernel, R.Device, R.Size));
  }
  return Result;
}

} // namespace pragmatune
