// Reads a GPU's clock and energy through NVML or AMD SMI, and tells when the
// clock has dropped.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_SENSOR_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_SENSOR_H

#include "runtime/backend/gpu/Toolkit.h"

namespace pragmatune {

struct ClockReading {
  double Mhz = 0;
  /// Heat or power may be why it is no higher.
  bool Limited = false;
};

class Sensor {
public:
  /// Null where the library is missing or does not know the GPU.
  static std::unique_ptr<Sensor> open(Vendor Maker,
                                      const std::string &PciAddress);
  virtual ~Sensor() = default;
  virtual std::optional<ClockReading> read() const = 0;
  /// Joules since the driver started, where the GPU counts them.
  virtual std::optional<double> joules() const = 0;
};

/// Many cards are at their power limit whenever they work. That is their speed,
/// so only a drop from the usual clock spoils a time.
class ThrottleDetector {
public:
  bool isThrottled(const ClockReading &Now);

private:
  double UsualMhz = 0;
};

} // namespace pragmatune

#endif
