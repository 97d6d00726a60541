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
/// Router is null for a run on one device. Seconds is the time that its
/// searches have on each model. A model that fails is added to Failures, unless
/// all do.
std::vector<TuneResult> tunePlan(const std::vector<DeviceGroup> &Groups,
                                 MessageRouter *Router,
                                 const TuneOptions &Options,
                                 std::optional<double> Seconds,
                                 std::vector<std::string> &Failures);

} // namespace pragmatune

#endif
