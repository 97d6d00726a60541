// What tuning gained.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_TUNINGGAIN_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_TUNINGGAIN_H

#include "runtime/analysis/RankedRecording.h"

namespace pragmatune {

struct TuningGain {
  /// The finals decide it, where there were any.
  Config Best;
  Estimate BestMs;
  double Flops = 0, Bytes = 0;
  std::optional<Estimate> DefaultMs, SpeedUp;
  /// The median configuration's time, and the best one's performance over
  /// the median performance. Absent where there are only finalists.
  std::optional<Estimate> MedianMs, Impact;
  /// How many configurations reach each twentieth of the fastest one's speed.
  std::array<std::size_t, 20> Histogram{};
};

TuningGain assessTuningGain(const RankedRecording &S);

} // namespace pragmatune

#endif
