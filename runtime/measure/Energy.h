// The energy of a run, from a device's counter. Such a counter moves in steps
// that are far apart beside a launch, and on some systems each reading loses
// energy. So it is read only at the two ends of a long window.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_ENERGY_H
#define PRAGMATUNE_RUNTIME_MEASURE_ENERGY_H

#include <functional>
#include <optional>

namespace pragmatune {

/// Both are called from a thread of their own, and return nothing on failure.
struct EnergySensor {
  /// The energy since some fixed time.
  std::function<std::optional<double>()> Joules;
  /// The power of the last second or less.
  std::function<std::optional<double>()> Watts;
};

struct EnergyWindow {
  /// NVML moves its counter every 20 to 100 ms. A window of whole seconds ends
  /// at the point of a step at which it began, so the steps cancel.
  double Seconds = 1;
  /// What the device did before still shows in the first steps.
  double WarmUpSeconds = 0.25;
  /// A window that gives no believable figure is followed by one of twice its
  /// length, up to so many in all.
  int Attempts = 3;

  /// Returns how long a measurement takes at most, less its last run.
  double mostSeconds() const {
    return WarmUpSeconds + Seconds * (1 << Attempts);
  }
};

/// Returns the joules of one run. RunMany does so many runs back to back, and
/// waits. Throws Error where the counter cannot be read, stands still, or
/// disagrees with the power reading.
double measureEnergy(const std::function<void(std::size_t)> &RunMany,
                     const EnergySensor &Sensor,
                     const EnergyWindow &Window = {});

} // namespace pragmatune

#endif
