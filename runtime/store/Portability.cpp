#include "runtime/store/Portability.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

using ResultList = std::vector<TunedResult>;

/// That are new to a device in one run. Each makes the finals longer.
constexpr std::size_t MostContenders = 12;

/// Untried is the efficiency to assume where Values has not been tried.
double score(const Config &Values, const ResultList &Results, double Untried) {
  std::map<std::string, std::size_t> Numbers;
  std::vector<std::size_t> Devices;
  std::vector<double> Shares;
  for (const TunedResult &R : Results) {
    Devices.push_back(Numbers.emplace(R.Device, Numbers.size()).first->second);
    const TimedConfig *Timed = R.find(Values);
    // What seems better than the winner differs from it only by noise.
    Shares.push_back(
        Timed
            ? std::min(1.0, efficiency(Timed->Objective.value_or(Timed->TimeMs),
                                       R.Best.Objective.value_or(R.Best.TimeMs),
                                       R.Maximize))
        : R.rejects(Values) ? 0
                            : Untried);
  }
  return portabilityScore(Shares, Devices);
}

/// Those with a score above 0, the best first. Winners take the ties.
std::vector<PortableConfig> rank(const ResultList &Results, double Untried) {
  std::vector<PortableConfig> Ranked;
  std::set<Config> Seen;
  const auto Add = [&](const Config &Values) {
    if (!Seen.insert(Values).second)
      return;
    if (const double Score = score(Values, Results, Untried); Score > 0)
      Ranked.push_back({Values, Score});
  };
  for (const TunedResult &R : Results)
    Add(R.Best.Values);
  for (const TunedResult &R : Results)
    for (const TimedConfig *Timed : R.verified())
      Add(Timed->Values);
  std::ranges::stable_sort(Ranked, std::greater(), &PortableConfig::Score);
  return Ranked;
}

double bestScore(const ResultList &Results) {
  return mostPortable(Results).value_or(PortableConfig()).Score;
}

} // namespace

double efficiency(double Objective, double Best, bool Maximize) {
  if (Objective > 0 && Best > 0)
    return Maximize ? Objective / Best : Best / Objective;
  if (Objective == Best)
    return 1;
  const double Behind = Maximize ? Best - Objective : Objective - Best;
  return std::exp(-Behind / std::max(std::abs(Objective), std::abs(Best)));
}

double portabilityScore(const std::vector<double> &Efficiencies,
                        const std::vector<std::size_t> &Devices) {
  std::vector<std::pair<double, int>> LogSums(std::ranges::max(Devices) + 1);
  for (std::size_t I = 0; I < Devices.size(); ++I) {
    if (Efficiencies[I] <= 0)
      return 0;
    LogSums[Devices[I]].first += std::log(Efficiencies[I]);
    ++LogSums[Devices[I]].second;
  }
  double Reciprocals = 0;
  for (const auto &[Sum, Sizes] : LogSums)
    Reciprocals += std::exp(-Sum / Sizes);
  return LogSums.size() / Reciprocals;
}

std::optional<PortableConfig> mostPortable(const ResultList &Results) {
  const std::vector<PortableConfig> Ranked = rank(Results, 0);
  return Ranked.empty() ? std::nullopt : std::optional(Ranked[0]);
}

std::vector<Config> contenders(const ResultList &Results,
                               const std::string &Device) {
  constexpr double Noise = 0.05;
  ResultList Own, Others;
  for (const TunedResult &R : Results)
    (R.Device == Device ? Own : Others).push_back(R);
  const double ToBeat = Own.empty() ? 0 : bestScore(Results);
  const std::vector<PortableConfig> Ranked = rank(Others, 1);
  // As if Device had tried nothing.
  Others.push_back({.Device = Device});
  std::vector<Config> Chosen;
  std::size_t New = 0;
  for (const PortableConfig &Hope : Ranked) {
    // Forgetting a try would make the configuration look promising again.
    const bool Tried = std::ranges::any_of(Own, [&](const TunedResult &R) {
      return R.find(Hope.Values) || R.rejects(Hope.Values);
    });
    if (score(Hope.Values, Others, 1) >= ToBeat * (1 - Noise) &&
        (Tried || ++New <= MostContenders))
      Chosen.push_back(Hope.Values);
  }
  return Chosen;
}

std::set<std::string> unsettledDevices(const ResultList &Results) {
  const double ToBeat = bestScore(Results);
  std::map<std::string, std::vector<Config>> Guests;
  std::set<std::string> Devices;
  for (const TunedResult &R : Results) {
    if (!Guests.contains(R.Device))
      Guests[R.Device] = contenders(Results, R.Device);
    if (std::ranges::any_of(Guests[R.Device], [&](const Config &Values) {
          return !R.find(Values) && score(Values, Results, 1) > ToBeat;
        }))
      Devices.insert(R.Device);
  }
  return Devices;
}

ResultList currentResults(const Plan &P, const ResultList &Results) {
  ResultList Current = applicableResults(P, Results);
  std::erase_if(Current,
                [](const TunedResult &R) { return isEmulator(R.Device); });
  return Current;
}

} // namespace pragmatune
