// Measures the energy of a run. A run may need the input that the run before
// has overwritten, so each gets restored buffers, and the energy of restoring
// alone is measured too and taken off.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_ENERGYMETER_H
#define PRAGMATUNE_RUNTIME_RUNNER_ENERGYMETER_H

#include "runtime/runner/DeviceSession.h"
#include "runtime/runner/Workload.h"

#include <map>

namespace pragmatune {

class EnergyMeter {
public:
  /// Returns the joules of Runs, which together take Milliseconds.
  double measure(DeviceSession &Session, const std::vector<QueuedRun> &Runs,
                 double Milliseconds, double TimeoutSeconds);

private:
  /// The joules of restoring buffers of these sizes.
  std::map<std::vector<std::size_t>, double> RestoreJoules;
};

} // namespace pragmatune

#endif
