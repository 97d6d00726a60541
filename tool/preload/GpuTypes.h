// What CUDA's and HIP's runtimes share in their binary interfaces.

#ifndef PRAGMATUNE_TOOL_PRELOAD_GPUTYPES_H
#define PRAGMATUNE_TOOL_PRELOAD_GPUTYPES_H

#include <cstddef>

/// Starts the definition of a function that takes the place of a vendor's.
#define PRAGMATUNE_EXPORT extern "C" __attribute__((visibility("default")))

namespace pragmatune {

struct Dim3 {
  unsigned X, Y, Z;
};

/// The start of `cudaLaunchConfig_t`.
struct LaunchConfig {
  Dim3 Grid, Block;
  std::size_t Shared;
  void *Stream;
};

} // namespace pragmatune

#endif
