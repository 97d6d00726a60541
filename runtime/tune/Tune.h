// The entry point of `tune` and of every harness.

#ifndef PRAGMATUNE_TUNE_TUNE_H
#define PRAGMATUNE_TUNE_TUNE_H

#include "runtime/exec/Worker.h"
#include "runtime/tune/Options.h"
#include "runtime/tune/Result.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

struct TuneSteps {
  /// Leads says that this is the process that searches. Another rank may give
  /// none.
  std::function<std::vector<Plan>(bool Leads)> Plans;
  /// Follows in the process that searched.
  std::function<void(const std::vector<TuneResult> &)> Done;
  /// Under several devices or MPI, a benchmark may replace the workers.
  WorkerFactory MakeWorker = startWorkerProcess;
  PlanAdapter Adapt;
};

/// Tunes the plans that Options select, updates their tuned files, and prints
/// the results. Call it while the program has one thread. Steps.Plans may still
/// change Options.
void tune(const TuneSteps &Steps, const TuneOptions &Options);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_TUNE_H
