// Tells from a GPU's recent past whether a sample ran at its working speed.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_CLOCKHISTORY_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_CLOCKHISTORY_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

class ClockHistory {
public:
  /// Takes a sample that ran from Start to End, in seconds since some fixed
  /// time. Returns Idle, Slow or None.
  Disturbance add(double Start, double End, std::optional<double> Mhz);

private:
  std::optional<double> LastEnd;
  /// How long the GPU has worked since it was last idle.
  double BusySeconds = 0;
  double UsualMhz = 0;
};

} // namespace pragmatune

#endif
