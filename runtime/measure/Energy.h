// Energy from a counter that moves in steps, far apart beside a launch.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_ENERGY_H
#define PRAGMATUNE_RUNTIME_MEASURE_ENERGY_H

#include <functional>

namespace pragmatune {

/// Joules since some fixed time. It is called from a thread of its own.
using EnergyCounter = std::function<double()>;

struct EnergyWindow {
  /// NVML averages power over a second, and moves its counter about ten times
  /// in one. Neither vendor promises a rate, so the steps are counted too.
  double LeastSeconds = 1, MostSeconds = 10;
  /// What the device did before still shows in the first steps.
  double WarmUpSeconds = 0.25;
};

/// The joules of one run, from the mean power between two steps of the counter.
/// RunMany does so many runs back to back, and waits. Throws Error where the
/// counter stands still.
double measureEnergy(const std::function<void(std::size_t)> &RunMany,
                     const EnergyCounter &Read,
                     const EnergyWindow &Window = {});

} // namespace pragmatune

#endif
