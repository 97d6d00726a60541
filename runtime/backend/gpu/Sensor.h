// What NVML or AMD SMI tells about a GPU. Its functions may be called from any
// thread.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_SENSOR_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_SENSOR_H

#include "runtime/backend/gpu/Toolkit.h"

namespace pragmatune {

class Sensor {
public:
  /// Returns null where the library is missing or does not know the GPU.
  static std::unique_ptr<Sensor> open(Vendor Maker,
                                      const std::string &PciAddress);
  virtual ~Sensor() = default;

  /// Returns whether the GPU says that it has slowed down to protect itself. A
  /// power cap does not count: many cards are at theirs whenever they work.
  virtual bool isOverheated() const { return false; }
  /// Returns the joules since the driver started, where the GPU counts them.
  virtual std::optional<double> joules() const = 0;
  virtual std::optional<double> watts() const = 0;
  /// Returns how many processes compute on the GPU, or 0 if that is not known.
  virtual std::size_t processes() const = 0;
};

} // namespace pragmatune

#endif
