#ifndef PRAGMATUNE_TUNE_REPORT_H
#define PRAGMATUNE_TUNE_REPORT_H

#include "runtime/tune/Result.h"

namespace pragmatune {

/// The ranked table, the verdict and the failures, on standard output.
void printResult(const TuneResult &R, bool WithTimings);

void printResultsAsJson(const std::vector<TuneResult> &Results);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_REPORT_H
