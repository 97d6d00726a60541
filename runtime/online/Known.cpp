#include "runtime/online/Known.h"

#include "runtime/measure/Shape.h"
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

Known::Known(const OnlinePlan &Source, const Plan &Alone,
             const DeviceInfo &Target, const std::filesystem::path &Folder)
    : Source(Source), Alone(Alone), Device(Target.Name),
      File(tunedPath(Folder / Alone.Files.at(0))) {
  if (!Source.Tuned.empty())
    BuiltIn = parseTunedFile(Source.Tuned, tunedPath(Alone.Files[0]));
}

void Known::load() {
  std::vector<TunedResult> Read = readTunedFile(File);
  const std::scoped_lock Held(Lock);
  Found = std::move(Read);
}

std::vector<TunedResult> Known::all() const {
  const std::scoped_lock Held(Lock);
  std::vector<TunedResult> All = Found;
  All.insert(All.end(), BuiltIn.begin(), BuiltIn.end());
  return All;
}

Config Known::own(const Config &Values) const {
  Config Own = defaultConfig(Alone);
  for (auto &[Name, V] : Own)
    if (const auto Given = Values.find(Name); Given != Values.end())
      V = convertLike(Given->second, V).value_or(V);
  return Own;
}

std::optional<Config> Known::winner(const Problem &Size,
                                    const std::string &Aliases) const {
  const std::scoped_lock Held(Lock);
  for (const auto &[Results, Name] :
       {std::pair(&Found, &Alone.Name),
        std::pair(&BuiltIn, &Source.Kernels.Name)})
    for (const TunedResult &R : *Results)
      if (R.Kernel == *Name + Aliases && R.Fingerprint == Alone.Fingerprint &&
          R.Device == Device && std::ranges::includes(R.Size, Size))
        return own(R.Best.Values);
  return std::nullopt;
}

std::vector<Config> Known::guests(const Problem &Size) const {
  std::vector<TunedResult> All = all();
  std::erase_if(All, [&](const TunedResult &R) {
    return isEmulator(R.Device) ||
           (R.Fingerprint != Alone.Fingerprint && R.Kernel != Alone.Name);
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

std::optional<TunedResult> Known::joined(const TunedResult &Own) const {
  const Plan &Whole = Source.Kernels;
  const std::vector<TunedResult> All = all();
  TunedResult Sum = Own;
  Sum.Kernel = Whole.Name;
  Sum.Default = {defaultConfig(Whole)};
  std::vector<TimedConfig> Shared(1);
  for (const Launch &L : Whole.Launches) {
    const auto Part = std::ranges::find_if(All, [&](const TunedResult &R) {
      return R.Kernel == L.Kernel && R.Fingerprint == Own.Fingerprint &&
             R.Device == Device && compatible(R.Size, Sum.Size);
    });
    if (Part == All.end())
      return std::nullopt;
    Sum.Size = merged(Sum.Size, Part->Size);
    Sum.Default.TimeMs += Part->Default.TimeMs;
    Shared = combine(Shared, *Part);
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

void Known::save(const TunedResult &New, const std::string &Aliases) {
  if (!Aliases.empty()) {
    // The worker has passed it on separate buffers too, where those have no
    // winner of their own.
    const std::optional<Config> Plain = winner(New.Size, "");
    const bool Serves = !Plain || Plain == winner(New.Size, Aliases);
    TunedResult Own = New;
    Own.Kernel += Aliases;
    updateTunedFile(File, {Own});
    if (!Serves)
      return load();
  }
  updateTunedFile(File, {New});
  load();
  if (Source.Kernels.Launches.size() > 1)
    if (const std::optional<TunedResult> Sum = joined(New))
      updateTunedFile(File, {*Sum});
}

} // namespace pragmatune
