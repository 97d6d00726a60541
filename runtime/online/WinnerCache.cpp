#include "runtime/online/WinnerCache.h"

#include "runtime/measure/Shape.h"
#include "runtime/plan/CodeFlags.h"
#include "runtime/plan/Variant.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

constexpr std::size_t MostGuests = 4, MostJoined = 16;

double distance(const Problem &A, const Problem &B) {
  const auto Scale = [](const Value &V) {
    return std::log1p(std::abs(toReal(V)));
  };
  double Total = 0;
  for (const auto &[Name, V] : A)
    if (const auto Other = B.find(Name); Other != B.end())
      Total += std::abs(Scale(V) - Scale(Other->second));
  return Total;
}

/// The best of the pairs that agree on what they share.
std::vector<TimedConfig> combine(const std::vector<TimedConfig> &SoFar,
                                 const TunedResult &Next) {
  std::map<Config, double> Pairs;
  for (const TimedConfig &A : SoFar)
    for (const TimedConfig *B : Next.verified())
      if (compatible(A.Values, B->Values))
        Pairs.emplace(merged(A.Values, B->Values), A.TimeMs + B->TimeMs);
  std::vector<TimedConfig> Best;
  Best.reserve(Pairs.size());
  for (const auto &[Values, Ms] : Pairs)
    Best.push_back({Values, Ms});
  std::ranges::stable_sort(Best, {}, &TimedConfig::TimeMs);
  Best.resize(std::min(Best.size(), MostJoined * MostJoined));
  return Best;
}

} // namespace

WinnerCache::WinnerCache(const OnlinePlan &Source, const Plan &Kernel,
                         const DeviceInfo &Target,
                         const std::filesystem::path &Folder)
    : Source(Source), Kernel(Kernel), Device(Target.Name),
      File(tunedPath(Folder / Kernel.Files.at(0))) {
  if (!Source.Tuned.empty())
    BuiltIn = parseTunedFile(Source.Tuned, tunedPath(Kernel.Files[0]));
}

void WinnerCache::load() {
  std::vector<TunedResult> Read = readTunedFile(File);
  const std::scoped_lock Held(Lock);
  Found = std::move(Read);
}

std::vector<TunedResult> WinnerCache::all() const {
  const std::scoped_lock Held(Lock);
  std::vector<TunedResult> All = Found;
  All.insert(All.end(), BuiltIn.begin(), BuiltIn.end());
  return All;
}

Config WinnerCache::own(const Config &Values) const {
  Config Own = defaultConfig(Kernel);
  for (auto &[Name, V] : Own)
    if (const auto Given = Values.find(Name); Given != Values.end())
      V = convertLike(Given->second, V).value_or(V);
  return Own;
}

std::optional<Config> WinnerCache::winner(const Problem &Size,
                                          const std::string &Aliases) const {
  const std::set<std::string> Flags = codeFlags(Kernel);
  const std::scoped_lock Held(Lock);
  for (const auto &[Results, Name] :
       {std::pair(&Found, &Kernel.Name),
        std::pair(&BuiltIn, &Source.Kernels.Name)})
    for (const TunedResult &R : *Results)
      if (R.Kernel == *Name + Aliases && R.Fingerprint == Kernel.Fingerprint &&
          R.Device == Device && std::ranges::includes(R.Size, Size) &&
          R.Vacuous.empty() && !R.Provisional &&
          R.Flags.value_or(Flags) == Flags)
        return own(R.Best.Values);
  return std::nullopt;
}

std::vector<Config> WinnerCache::guests(const Problem &Size) const {
  std::vector<TunedResult> All = all();
  std::erase_if(All, [&](const TunedResult &R) {
    return isEmulator(R.Device) ||
           (R.Fingerprint != Kernel.Fingerprint && R.Kernel != Kernel.Name);
  });
  std::ranges::stable_sort(All, {}, [&](const TunedResult &R) {
    return std::pair(R.Device != Device, distance(Size, R.Size));
  });
  std::vector<Config> Guests;
  for (const TunedResult &R : All)
    if (Config Values = own(R.Best.Values);
        Guests.size() < MostGuests && !std::ranges::count(Guests, Values))
      Guests.push_back(std::move(Values));
  return Guests;
}

std::optional<TunedResult> WinnerCache::joined(const TunedResult &Own) const {
  const Plan &Whole = Source.Kernels;
  const std::vector<TunedResult> All = all();
  TunedResult Sum = Own;
  Sum.Kernel = Whole.Name;
  Sum.Flags = codeFlags(Whole);
  Sum.Default = {defaultConfig(Whole)};
  std::vector<TimedConfig> Shared(1);
  for (const Launch &L : Whole.Launches) {
    // A launch has a result for each way in which its buffers were shared.
    bool HasPart = false;
    for (const TunedResult &Part : All) {
      if (!Part.isOf(L.Kernel) || Part.Fingerprint != Own.Fingerprint ||
          Part.Device != Device || !compatible(Part.Size, Sum.Size) ||
          &Part !=
              &*std::ranges::find(All, Part.subject(), &TunedResult::subject))
        continue;
      HasPart = true;
      Sum.Size = merged(Sum.Size, Part.Size);
      Sum.Default.TimeMs += Part.Default.TimeMs;
      Shared = combine(Shared, Part);
    }
    if (!HasPart)
      return std::nullopt;
  }
  Shared.resize(std::min(Shared.size(), MostJoined));
  for (TimedConfig &Each : Shared)
    Each.Values = merged(Each.Values, Sum.Default.Values);
  Sum.Best = Shared.empty() ? Sum.Default : Shared[0];
  std::erase_if(Shared, [&](const TimedConfig &Each) {
    return Each.Values == Sum.Best.Values || Each.Values == Sum.Default.Values;
  });
  Sum.Finalists = Shared;
  return Sum;
}

void WinnerCache::save(const TunedResult &New) {
  updateTunedFile(File, {New});
  load();
  if (Source.Kernels.Launches.size() > 1)
    if (const std::optional<TunedResult> Sum = joined(New))
      updateTunedFile(File, {*Sum});
}

} // namespace pragmatune
