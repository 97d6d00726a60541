#include "runtime/analysis/RankedRecording.h"

#include "runtime/measure/Statistics.h"
#include "runtime/plan/Variant.h"

#include <algorithm>
#include <numeric>

namespace pragmatune {

RankedRecording::RankedRecording(const Recording &Data,
                                 std::optional<bool> Given)
    : Data(Data), Sorted(Data.Points.size()) {
  std::iota(Sorted.begin(), Sorted.end(), 0);
  std::ranges::sort(Sorted, {}, [&](std::size_t Row) -> const Point & {
    return Data.Points[Row];
  });
  if (Data.Notes.HasDefault)
    Default = defaultConfig({.Parameters = Data.Notes.Parameters});
  for (const Measurement &M : Data.Results)
    Times.push_back(M.TimeMs.Median);
  takeFinalTimes();
  std::vector<std::pair<double, std::size_t>> Timed;
  for (const std::size_t Row : Sorted)
    if (Data.Results[Row].ok())
      Timed.emplace_back(timeOf(Row), Row);
  std::ranges::sort(Timed);
  for (const auto &[Ms, Row] : Timed)
    Ranked.push_back(Row);
  for (std::size_t I = 0; I < Data.Parameters.size(); ++I)
    if (std::ranges::any_of(Data.Points, [&](const Point &P) {
          return P[I] != Data.Points[0][I];
        }))
      Varied.push_back(I);
  if (Given) {
    Whole = *Given;
    Coverage = Whole ? "the whole space, as --coverage says"
                     : "a sample, as --coverage says";
  } else {
    judgeCoverage();
  }
}

void RankedRecording::takeFinalTimes() {
  for (const auto &[Values, Rounds] : Data.Finals)
    if (!Rounds.empty())
      Entrants.insert(Values == Default ? Entrants.begin() : Entrants.end(),
                      Values);
  for (const Config &Values : Entrants)
    Finalists.push_back({.TimesMs = Data.Finals.at(Values)});

  std::vector<double> Drifts;
  double LeaderMs = HUGE_VAL, FinalLeaderMs = HUGE_VAL, OtherMs = HUGE_VAL;
  for (std::size_t I = 0; I < Entrants.size(); ++I) {
    const Estimate Time = finalTime(Finalists, I);
    FinalLeaderMs = std::min(FinalLeaderMs, Time.Median);
    if (const auto Row = find(Entrants[I]); Row && Data.Results[*Row].ok()) {
      FinalMs[*Row] = Time;
      LeaderMs = std::min(LeaderMs, Times[*Row]);
      Drifts.push_back(Time.Median / Times[*Row]);
    }
  }
  if (FinalMs.empty())
    return;
  for (std::size_t Row = 0; Row < Times.size(); ++Row)
    if (Data.Results[Row].ok() && !FinalMs.contains(Row))
      OtherMs = std::min(OtherMs, Times[Row]);
  HasVerdict = Data.Notes.Objective.empty() && Entrants[0] == Default &&
               LeaderMs <= OtherMs;
  if (HasVerdict && OtherMs < FinalLeaderMs && OtherMs > 0)
    SearchScale =
        std::max(estimateMedian(Drifts).Median, FinalLeaderMs / LeaderMs);
  for (std::size_t Row = 0; Row < Times.size(); ++Row)
    Times[Row] = estimateOf(Row).Median;
}

Estimate RankedRecording::estimateOf(std::size_t Row) const {
  if (const auto Found = FinalMs.find(Row); Found != FinalMs.end())
    return Found->second;
  const Estimate &Own = Data.Results[Row].TimeMs;
  return {Own.Median * SearchScale, Own.Low * SearchScale,
          Own.High * SearchScale};
}

std::optional<std::size_t> RankedRecording::find(const Point &P) const {
  const auto Found = std::ranges::lower_bound(
      Sorted, P, {},
      [&](std::size_t Row) -> const Point & { return Data.Points[Row]; });
  if (Found == Sorted.end() || Data.Points[*Found] != P)
    return std::nullopt;
  return *Found;
}

std::optional<std::size_t> RankedRecording::find(const Config &Values) const {
  Point P;
  for (const Parameter &Param : Data.Parameters) {
    const auto Given = Values.find(Param.Name);
    const std::optional<Value> V =
        Given == Values.end() ? std::nullopt
                              : convertLike(Given->second, Param.Default);
    if (!V)
      return std::nullopt;
    P.push_back(std::ranges::find(Param.Values, *V) - Param.Values.begin());
  }
  return find(P);
}

/// Other tuners' files leave their restrictions out. But restrictions cut whole
/// regions from a space, so most neighbours of what remains are there too, and
/// an exhaustive run goes through it in order. A search does neither.
void RankedRecording::judgeCoverage() {
  const SpaceNotes &Notes = Data.Notes;
  if (Notes.Whole) {
    Whole = *Notes.Whole;
    Coverage =
        Whole                ? "the whole space"
        : Data.OnlyFinalists ? "only the finalists"
        : Notes.Valid
            ? fmt::format("a sample of the {:.6g} that are valid", *Notes.Valid)
            : "part of the space, since the file was cut off";
    return;
  }
  constexpr std::size_t MostProbed = 2000, Many = 1000;
  constexpr double Dense = 0.6, VeryDense = 0.8, Orderly = 0.95;
  const std::vector<Point> &Points = Data.Points;
  double Neighbours = 0, Present = 0, InOrder = 1, Cartesian = 1;
  for (const std::size_t Row : sampleOf(Points.size(), MostProbed))
    for (std::size_t I = 0; I < Data.Parameters.size(); ++I)
      for (const int Step : {-1, 1}) {
        Point Next = Points[Row];
        Next[I] += Step;
        if (Next[I] >= Data.Parameters[I].Values.size())
          continue;
        ++Neighbours;
        Present += find(Next).has_value();
      }
  for (std::size_t Row = 1; Row < Points.size(); ++Row)
    InOrder += Points[Row - 1] < Points[Row];
  // An exhaustive run that was stopped has not reached the end of this one.
  bool ReachesEnd = true;
  for (std::size_t I = 0; I < Data.Parameters.size(); ++I) {
    const std::size_t Count = Data.Parameters[I].Values.size();
    if (Cartesian == 1)
      ReachesEnd = Points[Sorted.back()][I] + 1 == Count;
    Cartesian *= Count;
  }
  const bool Full = Cartesian == Points.size();
  Whole = Full || (ReachesEnd && (InOrder >= Orderly * Points.size()
                                      ? Present >= Dense * Neighbours
                                      : Present >= VeryDense * Neighbours &&
                                            Points.size() >= Many));
  Coverage = Full    ? "every combination of the values"
             : Whole ? "the whole space, by the look of it"
                     : "a sample, by the look of it";
}

std::vector<std::size_t> sampleOf(std::size_t Count, std::size_t Most) {
  std::vector<std::size_t> Numbers(Count);
  std::iota(Numbers.begin(), Numbers.end(), 0);
  Random Rng;
  Most = std::min(Most, Count);
  for (std::size_t I = 0; I < Most; ++I)
    std::swap(Numbers[I], Numbers[I + Rng() % (Count - I)]);
  Numbers.resize(Most);
  return Numbers;
}

} // namespace pragmatune
