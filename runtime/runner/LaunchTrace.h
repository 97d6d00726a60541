// The launches that a driver function made for one configuration. Timing plays
// them again, which leaves out all that the function does on the host.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_LAUNCHTRACE_H
#define PRAGMATUNE_RUNTIME_RUNNER_LAUNCHTRACE_H

#include "runtime/runner/GuardedBuffer.h"

namespace pragmatune {

struct TracedLaunch {
  /// The position of the kernel among the driver's.
  std::size_t Kernel = 0;
  Geometry Threads;
  /// Those that are passed by value point into Values.
  std::vector<KernelArgument> Arguments;
  std::vector<Bytes> Values;
  /// The tensor maps that are passed by pointer.
  std::vector<std::shared_ptr<Memory>> TensorMaps;
};

using LaunchTrace = std::vector<TracedLaunch>;

/// What one driver function keeps on the device between configurations.
struct DriverBuffers {
  /// In the order in which the function makes them. A buffer is reused while
  /// each call makes it with the same contents.
  std::vector<std::optional<GuardedBuffer>> Buffers;
  /// These point into Buffers, so they are dropped when one of those is
  /// replaced.
  std::map<Config, LaunchTrace> Traces;

  void restore() {
    for (std::optional<GuardedBuffer> &Buffer : Buffers)
      if (Buffer)
        Buffer->restore();
  }
};

} // namespace pragmatune

#endif
