#ifndef PRAGMATUNE_TUNE_PLANRUN_H
#define PRAGMATUNE_TUNE_PLANRUN_H

#include "runtime/cluster/Fleet.h"
#include "runtime/tune/Result.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

/// A plan on one model of device.
struct ModelTask {
  Task Job;
  std::vector<Seat> Seats;
};

/// Tunes one plan on its models side by side, and updates its tuned files.
/// Stations is null for a run on one device. Seconds gives the share of the
/// time limit for a model's next search, from how many it still has to do. A
/// model that fails is added to Failures, unless all do.
std::vector<TuneResult>
tunePlan(const std::vector<ModelTask> &Models, Network *Stations,
         const TuneOptions &Options,
         const std::function<std::optional<double>(std::size_t)> &Seconds,
         std::vector<std::string> &Failures);

} // namespace pragmatune

#endif
