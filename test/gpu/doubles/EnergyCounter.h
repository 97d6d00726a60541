// The energy that a driver's double has used, as a sensor's double shows it.

#ifndef PRAGMATUNE_TEST_GPU_DOUBLES_ENERGYCOUNTER_H
#define PRAGMATUNE_TEST_GPU_DOUBLES_ENERGYCOUNTER_H

#include "Simulator.h"

#include "runtime/support/Stopwatch.h"

#include <dlfcn.h>

namespace simulator {

class EnergyCounter {
public:
  explicit EnergyCounter(const char *Driver) : Driver(Driver) {}

  double joules() {
    const double Now = reinterpret_cast<double (*)()>(
        dlsym(dlopen(Driver, RTLD_NOW | RTLD_NOLOAD), "simulatedJoules"))();
    Watts = (Now - Last) / SinceLast.lap();
    Last = Now;
    return 1000 + Now;
  }

  /// Returns the mean between the last two readings of the counter.
  double watts() const {
    return setting("WATTS", 0) > 0 ? setting("WATTS", 0) : Watts;
  }

private:
  const char *Driver;
  pragmatune::Stopwatch SinceLast;
  double Last = 0, Watts = 0;
};

} // namespace simulator

#endif
