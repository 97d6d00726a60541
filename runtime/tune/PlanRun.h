// Tunes one plan: a ProblemSearch for each size and model of device, then a
// FinalRound for each, and last the tuned files.

#ifndef PRAGMATUNE_TUNE_PLANRUN_H
#define PRAGMATUNE_TUNE_PLANRUN_H

#include "runtime/cluster/MultiDeviceExecutor.h"
#include "runtime/tune/Result.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

/// A plan, and the devices of one model that share its search.
struct DeviceGroup {
  Task Job;
  std::vector<DeviceAssignment> Devices;
};

/// Tunes one plan on its models side by side, and updates its tuned files.
/// Router is null for a run on one device. Seconds gives the share of the
/// time limit for a model's next search, from how many it still has to do. A
/// model that fails is added to Failures, unless all do.
std::vector<TuneResult>
tunePlan(const std::vector<DeviceGroup> &Groups, MessageRouter *Router,
         const TuneOptions &Options,
         const std::function<std::optional<double>(std::size_t)> &Seconds,
         std::vector<std::string> &Failures);

} // namespace pragmatune

#endif
