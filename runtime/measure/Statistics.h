#ifndef PRAGMATUNE_RUNTIME_MEASURE_STATISTICS_H
#define PRAGMATUNE_RUNTIME_MEASURE_STATISTICS_H

#include "runtime/measure/Measurement.h"

#include <vector>

namespace pragmatune {

/// The median of at least one sample, with an interval that assumes nothing of
/// their distribution. Each end is on the wrong side of the true median with a
/// chance of at most Risk, unless there are too few samples for that: then it
/// is the extreme sample.
Estimate estimateMedian(std::vector<double> Samples, double Risk = 0.025);

/// Whether so many samples are enough for estimateMedian to keep to Risk.
bool enoughSamples(std::size_t Count, double Risk);

} // namespace pragmatune

#endif
