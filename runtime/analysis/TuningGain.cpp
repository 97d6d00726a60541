#include "runtime/analysis/TuningGain.h"

#include "runtime/measure/Statistics.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// With an interval that holds if both of theirs do.
Estimate ratio(const Estimate &Slow, const Estimate &Fast) {
  return {Slow.Median / Fast.Median, Slow.Low / Fast.High,
          Slow.High / (Fast.Low > 0 ? Fast.Low : Fast.Median)};
}

} // namespace

TuningGain assessTuningGain(const RankedRecording &S) {
  TuningGain W{S.Data.config(S.Data.Points[S.Ranked[0]]),
               S.estimateOf(S.Ranked[0])};
  if (S.HasVerdict) {
    const std::size_t Winner = decide(S.Finalists).Winner;
    W.Best = S.Entrants[Winner];
    W.BestMs = finalTime(S.Finalists, Winner);
    W.DefaultMs = finalTime(S.Finalists, 0);
    W.SpeedUp = speedUp(S.Finalists, Winner);
  } else if (const auto Row = S.Default ? S.find(*S.Default) : std::nullopt;
             Row && S.Data.Results[*Row].ok()) {
    W.DefaultMs = S.estimateOf(*Row);
    W.SpeedUp =
        *Row == S.Ranked[0] ? Estimate{1, 1, 1} : ratio(*W.DefaultMs, W.BestMs);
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
    const Estimate Own = S.estimateOf(S.Ranked[S.Ranked.size() / 2]);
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
