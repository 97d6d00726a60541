#include "runtime/runner/KeptAnswers.h"

#include "runtime/backend/cpu/Compiler.h"
#include "runtime/plan/CodeFlags.h"
#include "runtime/plan/LibraryHeaders.h"
#include "runtime/runner/BinaryCache.h"
#include "runtime/runner/Serialization.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/support/Text.h"

namespace pragmatune {
namespace {

/// An answer is kept if it took longer than this, and than a slow disk would
/// take to write it.
constexpr double LeastSeconds = 2, DiskBytesPerSecond = 100e6;

/// Returns a digest of all that the answer depends on.
std::string keyOf(const DeviceSession &Session, const Launch &L) {
  const Assignment &Work = Session.work();
  Launch Described = L;
  // A reference kernel's geometry is chosen by what the tuned one gives.
  if (L.Answer.OnHost)
    Described.Code = {};
  nlohmann::json Facts{PRAGMATUNE_VERSION,
                       Described,
                       Work.Kernels.Parameters,
                       Work.Size,
                       Work.Target,
                       Work.Options.Compiler,
                       flagsFromEnvironment(L.Dialect),
                       describeHostCompiler(),
                       libraryHeadersDigest(L.Answer.Code, /*SystemToo=*/true)};
  for (const Argument &A : L.Arguments) {
    Facts.push_back(libraryHeadersDigest(A.Computed.Code, /*SystemToo=*/true));
    for (const std::string &File : {A.File, A.PrecedingFile})
      Facts.push_back(File.empty() ? "" : digest(readFile(File)));
  }
  return digest(pack(Facts));
}

std::string partKey(const std::string &Key, std::size_t Index) {
  return digest(fmt::format("{} {}", Key, Index));
}

std::optional<std::vector<Bytes>> recall(const std::string &Key,
                                         std::size_t Count) {
  std::vector<Bytes> Parts;
  for (std::size_t I = 0; I < Count; ++I) {
    const std::optional<std::string> Kept =
        findBinary(partKey(Key, I), CacheShelf::Answers);
    if (!Kept)
      return std::nullopt;
    const std::span Raw = std::as_bytes(std::span(*Kept));
    Parts.emplace_back(Raw.begin(), Raw.end());
  }
  return Parts;
}

} // namespace

std::vector<Bytes>
findOrComputeAnswer(const DeviceSession &Session, const Launch &L,
                    const std::function<std::vector<Bytes>()> &Compute) {
  // A reference with no text is code of the program, which may have changed.
  if (L.Answer.Code.Text.empty())
    return Compute();
  // The key is costly, so one that is cheap says whether there may be an
  // answer.
  const std::string Hint =
      digest(pack({L.Kernel, L.Answer.Entry, Session.work().Size}));
  const bool WasSlow = findBinary(Hint).has_value();
  std::string Key = WasSlow ? keyOf(Session, L) : "";
  if (WasSlow && Session.work().RecallsAnswer)
    if (auto Parts = recall(Key, L.Arguments.size() + 1))
      return std::move(*Parts);

  const Stopwatch Clock;
  std::vector<Bytes> Parts = Compute();
  double Size = 0;
  for (const Bytes &Part : Parts)
    Size += Part.size();
  // With `--fresh`, this replaces an answer that was not recalled.
  if (Size > MostCachedBytes ||
      (!WasSlow && Clock.seconds() < LeastSeconds + Size / DiskBytesPerSecond))
    return Parts;
  if (!WasSlow)
    Key = keyOf(Session, L);
  for (std::size_t I = 0; I < Parts.size(); ++I)
    keepBinary(
        partKey(Key, I),
        {reinterpret_cast<const char *>(Parts[I].data()), Parts[I].size()},
        CacheShelf::Answers);
  keepBinary(Hint, "");
  return Parts;
}

} // namespace pragmatune
