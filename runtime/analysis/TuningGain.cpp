#include "runtime/analysis/TuningGain.h"

#include "runtime/measure/Finals.h"
#include "runtime/measure/Statistics.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// With an interval that holds if both of theirs do.
Estimate ratio(const Estimate &Slow, const Estimate &Fast) {
  return {Slow.Median / Fast.Median, Slow.Low / Fast.High,
          Slow.High / (Fast.Low > 0 ? Fast.Low : Fast.Median)};
}

/// False where the stored finals are not those of this search, or were not
/// about time.
bool takeFromFinals(const RankedRecording &S, const Config &Default,
                    TuningGain &W) {
  const auto &Finals = S.Data.Finals;
  const auto Ran = [&](const Config &Values) {
    return Finals.contains(Values) && !Finals.at(Values).empty();
  };
  if (!S.Data.Notes.Objective.empty() || !Ran(Default) || !Ran(W.Best))
    return false;
  std::vector<const Config *> Entrants{&Default};
  for (const auto &[Values, Times] : Finals)
    if (Values != Default && !Times.empty())
      Entrants.push_back(&Values);
  std::vector<Finalist> Field;
  Field.reserve(Entrants.size());
  for (const Config *Values : Entrants)
    Field.push_back({.TimesMs = Finals.at(*Values)});
  const std::size_t Winner = decide(Field).Winner;
  W.Best = *Entrants[Winner];
  W.BestMs = estimateMedian(Field[Winner].TimesMs);
  W.DefaultMs = estimateMedian(Field[0].TimesMs);
  W.SpeedUp = speedUp(Field[0], Field[Winner]);
  return true;
}

} // namespace

TuningGain assessTuningGain(const RankedRecording &S) {
  const Measurement &Fastest = S.Data.Results[S.Ranked[0]];
  TuningGain W{S.Data.config(S.Data.Points[S.Ranked[0]]), Fastest.TimeMs};
  if (S.Data.Notes.HasDefault) {
    Config Default;
    for (const Parameter &Param : S.Data.Notes.Parameters)
      Default[Param.Name] = Param.Default;
    if (const auto Row = S.find(Default);
        !takeFromFinals(S, Default, W) && Row && S.Data.Results[*Row].ok()) {
      W.DefaultMs = S.Data.Results[*Row].TimeMs;
      W.SpeedUp = *Row == S.Ranked[0] ? Estimate{1, 1, 1}
                                      : ratio(*W.DefaultMs, W.BestMs);
    }
  }
  const Measurement &Best =
      S.Data.Results[S.find(W.Best).value_or(S.Ranked[0])];
  W.Flops = Best.Flops;
  W.Bytes = Best.Bytes;
  if (S.Data.OnlyFinalists)
    return W;

  std::vector<double> Shares;
  for (const std::size_t Row : S.Ranked) {
    const double Share = Shares.emplace_back(S.fastestMs() / S.timeOf(Row));
    ++W.Histogram.at(std::min<std::size_t>(Share * W.Histogram.size(),
                                           W.Histogram.size() - 1));
  }
  Estimate Share = estimateMedian(std::move(Shares));
  if (S.Whole) {
    // Nothing was sampled, so only the noise of the timing is left.
    const Estimate &Own = S.Data.Results[S.Ranked[S.Ranked.size() / 2]].TimeMs;
    Share.High =
        Share.Median * Own.Median / (Own.Low > 0 ? Own.Low : Own.Median);
    Share.Low = Share.Median * Own.Median / Own.High;
  }
  W.MedianMs = {S.fastestMs() / Share.Median, S.fastestMs() / Share.High,
                S.fastestMs() / Share.Low};
  W.Impact = ratio(*W.MedianMs, W.BestMs);
  return W;
}

} // namespace pragmatune
