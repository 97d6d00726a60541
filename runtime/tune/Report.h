// Prints the results of `tune`, as tables or as JSON.

#ifndef PRAGMATUNE_TUNE_REPORT_H
#define PRAGMATUNE_TUNE_REPORT_H

#include "runtime/tune/Result.h"

namespace pragmatune {

/// The ranked table, the verdict and the failures, on standard output.
void printResult(const TuneResult &R, bool WithTimings);

/// Where Current has several devices: the portable values, and which device
/// needs another run.
void printPortable(const Plan &P, const std::vector<TunedResult> &Current);
void printResultsAsJson(const std::vector<TuneResult> &Results);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_REPORT_H
