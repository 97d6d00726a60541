#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/CpuBackend.h"
#include "runtime/backend/gpu/GpuBackends.h"
#include "runtime/backend/opencl/OpenCL.h"

namespace pragmatune {

std::span<const Backend> backends() {
  static const std::array Table = {
      cudaBackend(),
      hipBackend(),
      openclBackend(),
      cpuBackend(),
  };
  return Table;
}

} // namespace pragmatune
