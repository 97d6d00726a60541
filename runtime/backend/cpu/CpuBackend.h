// Runs CUDA and HIP kernels on the host, to check them where there is no GPU.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_CPUBACKEND_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_CPUBACKEND_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

/// The devices `cpu`, with warps of 32 lanes, and `cpu:64`, with 64.
Backend cpuBackend();

} // namespace pragmatune

#endif
