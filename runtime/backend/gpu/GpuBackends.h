// The back ends for NVIDIA and AMD GPUs. Each runs both CUDA and HIP sources.
//
// Open also takes a DeviceInfo from describeArchitecture. That device needs no
// driver, and can only compile.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_GPUBACKENDS_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_GPUBACKENDS_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/gpu/GpuDriver.h"

namespace pragmatune {

Backend cudaBackend();
Backend hipBackend();

DeviceInfo describeGpu(const GpuDriver &Api, int Ordinal);

/// Makes a GPU's compilers those of `--compiler`, and leaves other devices as
/// they are. Throws Error where there is no such compiler.
void chooseCompiler(DeviceInfo &Info, const std::string &Choice);

} // namespace pragmatune

#endif
