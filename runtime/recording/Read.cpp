#include "runtime/recording/Formats.h"
#include "runtime/support/Error.h"

#include <fstream>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

std::string bareName(const fs::path &Path) {
  return (Path.extension() == ".gz" ? Path.stem() : Path).stem();
}

std::vector<Recording> readAnyFormat(const fs::path &Path) {
  if (Path.extension() == ".toml" && exists(Path))
    return readTunedRecordings(Path);
  if (isStore(Path))
    return readStoreRecordings(Path);
  std::vector<Recording> One;
  try {
    One.push_back(readJsonRecording(Path));
  } catch (const T1Found &E) {
    fail<T1Found>("cannot read '{}': {}", Path.string(), E.what());
  } catch (const Error &E) {
    fail("cannot read '{}': {}", Path.string(), E.what());
  }
  One[0].Origin += " " + Path.filename().string();
  return One;
}

} // namespace

bool isStore(const fs::path &Path) {
  constexpr std::string_view Magic = "SQLite format 3";
  std::string Start(Magic.size(), ' ');
  if (std::error_code Ignored; is_regular_file(Path, Ignored))
    std::ifstream(Path).read(Start.data(), Start.size());
  return Start == Magic;
}

std::vector<Recording> readAllRecordings(const fs::path &Path) {
  std::vector<Recording> Result = readAnyFormat(Path);
  for (Recording &R : Result)
    if (R.Device.empty())
      R.Device = bareName(Path);
  return Result;
}

std::vector<Recording> readRecordings(const fs::path &Path) {
  std::vector<Recording> Result = readAllRecordings(Path);
  std::size_t Count = 0;
  for (const Recording &R : Result)
    Count += R.Points.size();
  std::erase_if(Result, [](const Recording &R) { return !R.optimumMs(); });
  if (Result.empty())
    fail("'{}' has no valid time: {}", Path.string(),
         Count ? "every configuration in it failed" : "it holds no results");
  return Result;
}

std::vector<Prior> readPriors(const std::vector<std::string> &Paths,
                              const Space &Domain) {
  std::vector<Prior> Priors;
  for (const std::string &Path : Paths) {
    const std::size_t Before = Priors.size();
    const std::vector<Recording> All = readRecordings(Path);
    std::optional<std::string> Cause;
    for (const Recording &R : All) {
      Prior Known =
          R.prior(All.size() == 1 ? Path : Path + " (" + R.title() + ")");
      Cause = whyUseless(Known, Domain);
      if (!Cause)
        Priors.push_back(std::move(Known));
    }
    if (Priors.size() == Before)
      fail("cannot use '{}' as a prior: {}", Path, *Cause);
  }
  return Priors;
}

} // namespace pragmatune
