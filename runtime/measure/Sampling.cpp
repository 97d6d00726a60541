#include "runtime/measure/Sampling.h"

#include "runtime/measure/Statistics.h"

#include <algorithm>
#include <numeric>

namespace pragmatune {

namespace {

/// The search needs only to bring the best into the finals, so it stops sooner
/// than `--precise`.
struct SampleLimits {
  std::size_t Least, Most;
  double Milliseconds;
};
constexpr SampleLimits Quick{3, 31, 60}, Thorough{7, 101, 1000};
/// The interval of a stable median is this narrow, as a share of it.
constexpr double StableWidth = 0.02;
/// A launch is still warming up if the next is this much faster.
constexpr double WarmingGain = 0.05;
constexpr std::size_t MostWarmUps = 10;
/// A launch this long warms the device by itself, and its noise averages out.
constexpr double LongMs = 250;
/// What a timer's resolution may add to a launch, and what a first launch may
/// lose while an idle device raises its clock.
constexpr double JitterMs = 0.002, ColdStartMs = 10;

/// Noise only ever adds time, so the fastest launch counts, and the lead that
/// is needed shrinks as more launches agree. It stays above the tenth that a
/// rival gains on a cool device's boost clock.
bool isBehind(const std::vector<double> &Times, const SamplingRule &Rule) {
  if (!Rule.RivalMs || Times.empty())
    return false;
  constexpr std::array Factors{3.0, 1.6, 1.3, 1.2, 1.15};
  const double Factor = Factors[std::min(Times.size(), Factors.size()) - 1];
  return std::ranges::min(Times) >
         *Rule.RivalMs * Factor + (Times.size() == 1 ? ColdStartMs : JitterMs);
}

double sum(const std::vector<double> &Times) {
  return std::accumulate(Times.begin(), Times.end(), 0.0);
}

bool isEnough(const std::vector<double> &Times, const SamplingRule &Rule) {
  const SampleLimits &Cap = Rule.Precise ? Thorough : Quick;
  if (!Rule.Precise && Times.size() >= 2 && std::ranges::min(Times) >= LongMs)
    return true;
  if (Times.size() < Cap.Least)
    return false;
  if (Times.size() >= Cap.Most || sum(Times) >= Cap.Milliseconds)
    return true;
  const Estimate Time = estimateMedian(Times);
  return enoughSamples(Times.size(), 0.025) &&
         Time.High - Time.Low <= StableWidth * Time.Median;
}

} // namespace

Timing sampleTime(const std::function<double()> &RunOnce,
                  const SamplingRule &Rule) {
  std::vector<double> All, Warm;
  double Next = Rule.FirstMs ? *Rule.FirstMs : RunOnce();
  while (true) {
    if (Warm.size() == 1 && All.size() <= MostWarmUps &&
        Next < Warm[0] * (1 - WarmingGain))
      Warm.clear();
    All.push_back(Next);
    Warm.push_back(Next);
    if (isEnough(Warm, Rule))
      return {estimateMedian(Warm), Warm.size(), false};
    const bool Warming = All.size() > 1 && Warm.size() == 1;
    if (!Warming && isBehind(All, Rule))
      return {estimateMedian(Warm), Warm.size(), true};
    Next = RunOnce();
  }
}

bool isHopeless(double LeastMs, std::optional<double> RivalMs) {
  return isBehind({LeastMs}, {RivalMs});
}

double sampleBurst(const std::function<double()> &RunOnce) {
  // The first launch after another kernel's finds the caches cold, which tells
  // only in a short kernel.
  constexpr std::size_t MostLaunches = 9;
  const double First = RunOnce();
  if (First >= 5 * BurstMs)
    return First;
  std::vector<double> Times;
  do
    Times.push_back(RunOnce());
  while (Times.size() < MostLaunches && sum(Times) < BurstMs);
  return estimateMedian(Times).Median;
}

} // namespace pragmatune
