#include "runtime/recording/Formats.h"
#include "runtime/support/Error.h"

#include <zlib.h>

#include <array>
#include <cstring>

namespace pragmatune {
namespace {

namespace fs = std::filesystem;

/// A million configurations with their samples take about half of this.
constexpr std::size_t MaxBytes = std::size_t(2) << 30;

/// zlib passes a file that is not gzipped through, and of one that is cut off
/// gives as much as there is. Nothing means that the file is a database.
std::optional<std::string> inflateFile(const fs::path &Path) {
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> File(
      gzopen(Path.c_str(), "rbe"), gzclose);
  if (!File)
    fail("{}", std::strerror(errno));
  std::string Text;
  std::array<char, 1 << 16> Chunk;
  while (const int Count = gzread(File.get(), Chunk.data(), Chunk.size())) {
    if (Count < 0) {
      int Code = Z_OK;
      gzerror(File.get(), &Code);
      fail("{}",
           Code == Z_ERRNO ? std::strerror(errno) : "its gzip data is damaged");
    }
    Text.append(Chunk.data(), Count);
    if (Text.starts_with("SQLite format 3"))
      return std::nullopt;
    if (Text.size() > MaxBytes)
      fail("it holds more than {} GiB", MaxBytes >> 30);
  }
  return Text;
}

std::string bareName(const fs::path &Path) {
  return (Path.extension() == ".gz" ? Path.stem() : Path).stem();
}

std::vector<Recording> readAnyFormat(const fs::path &Path) {
  if (Path.extension() == ".toml" && exists(Path))
    return readTunedRecordings(Path);
  try {
    if (std::optional<std::string> Text = inflateFile(Path))
      return {parseJsonRecording(std::move(*Text))};
  } catch (const Error &E) {
    fail("cannot read '{}': {}", Path.string(), E.what());
  }
  return readStoreRecordings(Path);
}

} // namespace

std::vector<Recording> readRecordings(const fs::path &Path) {
  std::vector<Recording> Result = readAnyFormat(Path);
  std::size_t Count = 0;
  for (Recording &R : Result) {
    Count += R.Points.size();
    if (R.Device.empty())
      R.Device = bareName(Path);
  }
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
