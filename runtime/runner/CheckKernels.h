// The kernels behind DeviceChecker, in what CUDA, HIP and OpenCL have in
// common. They use no shared memory, barrier or atomic operation, so that any
// device runs them.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_CHECKKERNELS_H
#define PRAGMATUNE_RUNTIME_RUNNER_CHECKKERNELS_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

/// How the comparing kernel reads a scalar.
enum class ScalarClass : std::uint32_t {
  Unsigned,
  Signed,
  Half,
  BFloat16,
  Float,
  Double
};

/// The first two arguments of each are a buffer of two words and a ticket. A
/// kernel stores the ticket in the first word to show that it ran, and in the
/// second if it has a doubt.
CompileJob checksumKernel(Language Dialect);
CompileJob comparingKernel(Language Dialect);

} // namespace pragmatune

#endif
