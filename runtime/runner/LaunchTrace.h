// The launches that a driver function made for one configuration. Timing plays
// them again, which leaves out all that the function does on the host.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_LAUNCHTRACE_H
#define PRAGMATUNE_RUNTIME_RUNNER_LAUNCHTRACE_H

#include "runtime/runner/GuardedBuffer.h"

namespace pragmatune {

struct Step {
  /// Among the plan's.
  std::size_t Launch = 0;
  Geometry Threads;
  /// Those that are passed by value point into Values.
  std::vector<KernelArgument> Arguments;
  std::vector<Bytes> Values;
};

using LaunchTrace = std::vector<Step>;

/// What one driver function keeps on the device between configurations.
struct DriverBuffers {
  /// In the order in which the function makes them. One stays for as long as
  /// each run makes the same.
  std::vector<std::optional<GuardedBuffer>> Buffers;
  /// They point into Buffers, and go when one of those does.
  std::map<Config, LaunchTrace> Scripts;

  void restore() {
    for (std::optional<GuardedBuffer> &Held : Buffers)
      if (Held)
        Held->restore();
  }
};

} // namespace pragmatune

#endif
