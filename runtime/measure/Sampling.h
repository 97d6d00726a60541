// How often to time a configuration.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_SAMPLING_H
#define PRAGMATUNE_RUNTIME_MEASURE_SAMPLING_H

#include "runtime/measure/Measurement.h"

#include <functional>

namespace pragmatune {

struct SamplingRule {
  /// The best time so far. With it, timing stops once it is clearly behind.
  std::optional<double> RivalMs;
  /// The time of the launch that verified, if the device was otherwise idle.
  std::optional<double> FirstMs;
  /// `--precise`: repeat for longer.
  bool Precise = false;
};

struct Timing {
  Estimate TimeMs;
  std::size_t Samples = 0;
  bool Rough = false;
};

/// Warms up, then repeats until the median is stable or a cap is reached.
/// RunOnce gives milliseconds.
Timing sampleTime(const std::function<double()> &RunOnce,
                  const SamplingRule &Rule);

/// Whether a variant that takes at least LeastMs needs no timing at all.
bool isHopeless(double LeastMs, std::optional<double> RivalMs);

/// How long a burst of short launches goes on.
constexpr double BurstMs = 4;

/// One sample for a round of the finals: the median of a short burst.
double sampleBurst(const std::function<double()> &RunOnce);

} // namespace pragmatune

#endif
