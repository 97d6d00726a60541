#include "runtime/analysis/Influence.h"

#include "runtime/analysis/BoostedTrees.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace pragmatune {
namespace {

using Example = BoostedTrees::Example;

constexpr std::size_t MostBands = 32;

/// For each value, its place in ascending order, squeezed into Most places.
std::vector<std::uint8_t> levelsOf(const Parameter &Param, std::size_t Most) {
  const std::size_t Count = Param.Values.size();
  std::vector<std::size_t> Order(Count);
  std::iota(Order.begin(), Order.end(), 0);
  std::ranges::sort(Order, {}, [&](std::size_t I) -> const Value & {
    return Param.Values[I];
  });
  std::vector<std::uint8_t> Levels(Count);
  for (std::size_t Place = 0; Place < Count; ++Place)
    Levels[Order[Place]] = Place * std::min(Most, Count) / Count;
  return Levels;
}

std::vector<Example> examplesOf(const RankedRecording &S) {
  constexpr std::size_t MostFeatureValues = 250'000;
  std::vector<std::vector<std::uint8_t>> Levels;
  Levels.reserve(S.Varied.size());
  for (const std::size_t I : S.Varied)
    Levels.push_back(levelsOf(S.Data.Parameters[I], BoostedTrees::Levels));
  std::vector<Example> Examples;
  for (const std::size_t Place :
       sampleOf(S.Ranked.size(), MostFeatureValues / S.Varied.size())) {
    const std::size_t Row = S.Ranked[Place];
    Example &E =
        Examples.emplace_back(Example{.Target = std::log(S.timeOf(Row))});
    for (std::size_t F = 0; F < S.Varied.size(); ++F)
      E.Features.push_back(Levels[F][S.Data.Points[Row][S.Varied[F]]]);
  }
  return Examples;
}

/// Sets each importance, and gives the accuracy. A fifth is held out; where
/// that is few, each fifth in turn.
double weigh(const RankedRecording &S, std::vector<Effect> &Effects) {
  constexpr std::size_t Folds = 5, EnoughHeldOut = 500, MostShuffles = 20;
  const std::vector<Example> All = examplesOf(S);
  const std::size_t Shuffles = std::clamp<std::size_t>(
      EnoughHeldOut * Folds / All.size(), 1, MostShuffles);
  double Mean = 0, Variance = 0, Error = 0;
  for (const Example &E : All)
    Mean += E.Target / All.size();
  Random Rng;
  for (std::size_t Fold = 0, Held = 0; Fold < Folds && Held < EnoughHeldOut;
       ++Fold) {
    std::vector<Example> Seen;
    for (std::size_t I = 0; I < All.size(); ++I)
      if (I % Folds != Fold)
        Seen.push_back(All[I]);
    const BoostedTrees Model(std::move(Seen));
    for (std::size_t I = Fold; I < All.size(); I += Folds, ++Held) {
      Example E = All[I];
      const auto Miss = [&] {
        return std::pow(Model.predict(E.Features) - E.Target, 2);
      };
      const double Own = Miss();
      Error += Own;
      Variance += std::pow(E.Target - Mean, 2);
      for (std::size_t F = 0; F < Effects.size(); ++F) {
        for (std::size_t Turn = 0; Turn < Shuffles; ++Turn) {
          E.Features[F] = All[Rng() % All.size()].Features[F];
          Effects[F].Importance += (Miss() - Own) / Shuffles;
        }
        E.Features[F] = All[I].Features[F];
      }
    }
  }
  for (Effect &E : Effects)
    E.Importance = std::max(0.0, E.Importance / Variance);
  return 1 - Error / Variance;
}

Effect effectOf(const RankedRecording &S, std::size_t Index) {
  const Parameter &Param = S.Data.Parameters[Index];
  const std::vector<std::uint8_t> Levels = levelsOf(Param, MostBands);
  std::vector<std::vector<double>> Times(std::ranges::max(Levels) + 1);
  for (const std::size_t Row : S.Ranked)
    Times[Levels[S.Data.Points[Row][Index]]].push_back(S.timeOf(Row));
  std::map<std::size_t, Effect::Band> Bands;
  for (std::size_t I = 0; I < Levels.size(); ++I) {
    const Value &V = Param.Values[I];
    Effect::Band &B =
        Bands.emplace(Levels[I], Effect::Band{V, V}).first->second;
    B.First = std::min(B.First, V);
    B.Last = std::max(B.Last, V);
  }
  Effect Made{Param.Name};
  for (const auto &[Level, Range] : Bands) {
    const std::vector<double> &Own = Times[Level];
    Made.Bands.push_back({Range.First, Range.Last, Own.size(),
                          Own.empty() ? 0 : Own[0],
                          Own.empty() ? 0 : Own[Own.size() / 2]});
  }
  return Made;
}

std::vector<std::vector<double>> pairOf(const RankedRecording &S,
                                        const Effect &A, const Effect &B) {
  const auto Locate = [&](const Effect &E) {
    const auto &All = S.Data.Parameters;
    const auto Found = std::ranges::find(All, E.Name, &Parameter::Name);
    return [Index = Found - All.begin(), Levels = levelsOf(*Found, MostBands)](
               const Point &P) { return Levels[P[Index]]; };
  };
  const auto BandOfA = Locate(A), BandOfB = Locate(B);
  std::vector Least(A.Bands.size(), std::vector<double>(B.Bands.size()));
  for (const std::size_t Row : S.Ranked) {
    const Point &P = S.Data.Points[Row];
    if (double &Cell = Least[BandOfA(P)][BandOfB(P)]; Cell == 0)
      Cell = S.timeOf(Row);
  }
  return Least;
}

/// The values of a parameter that S gives no reason to drop.
std::set<Value> worthKeeping(const RankedRecording &S, std::size_t Index) {
  constexpr double Near = 1.1;
  constexpr std::size_t EnoughTries = 3;
  const std::vector<Value> &Values = S.Data.Parameters[Index].Values;
  std::vector<std::size_t> Tries(Values.size());
  std::vector<bool> Good(Values.size());
  for (std::size_t Row = 0; Row < S.Data.Points.size(); ++Row) {
    const std::size_t V = S.Data.Points[Row][Index];
    ++Tries[V];
    if (S.Data.Results[Row].ok() && S.timeOf(Row) <= Near * S.fastestMs())
      Good[V] = true;
  }
  std::set<Value> Kept;
  for (std::size_t V = 0; V < Values.size(); ++V)
    if (Good[V] || (!S.Whole && Tries[V] < EnoughTries))
      Kept.insert(Values[V]);
  return Kept;
}

} // namespace

Influence assessInfluence(const RankedRecording &S) {
  Influence Found;
  for (const std::size_t Index : S.Varied)
    Found.Effects.push_back(effectOf(S, Index));
  if (S.Ranked.size() < FewestForModel ||
      S.timeOf(S.Ranked.back()) == S.fastestMs())
    return Found;
  if (const double Accuracy = weigh(S, Found.Effects); std::isfinite(Accuracy))
    Found.Accuracy = Accuracy;
  std::ranges::stable_sort(Found.Effects, std::greater(), &Effect::Importance);
  if (Found.Accuracy && Found.Effects.size() > 1)
    Found.Pair = pairOf(S, Found.Effects[0], Found.Effects[1]);
  return Found;
}

std::vector<Parameter>
narrowRanges(const std::vector<const RankedRecording *> &All,
             const std::vector<Config> &Keep) {
  // The times say nothing of what another objective needs.
  if (std::ranges::any_of(All, [](const RankedRecording *S) {
        return S->Data.OnlyFinalists || !S->Data.Notes.Objective.empty();
      }))
    return {};
  std::map<std::string, std::set<Value>> Kept;
  for (const RankedRecording *S : All)
    for (std::size_t I = 0; I < S->Data.Parameters.size(); ++I)
      Kept[S->Data.Parameters[I].Name].merge(worthKeeping(*S, I));
  for (const Config &Values : Keep)
    for (const auto &[Name, V] : Values)
      Kept[Name].insert(V);
  std::vector<Parameter> Narrower;
  for (const Parameter &Param : All[0]->Data.Parameters)
    if (const std::set<Value> &Own = Kept[Param.Name]; !std::ranges::all_of(
            Param.Values, [&](const Value &V) { return Own.contains(V); }))
      Narrower.push_back(
          {.Name = Param.Name, .Values = {Own.begin(), Own.end()}});
  return Narrower;
}

} // namespace pragmatune
