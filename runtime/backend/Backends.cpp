#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/CpuBackend.h"
#include "runtime/backend/gpu/GpuBackends.h"
#include "runtime/backend/opencl/OpenCL.h"

#include <algorithm>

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

const Backend &backendOf(std::string_view DeviceId) {
  const auto Found = std::ranges::find(
      backends(), DeviceId.substr(0, DeviceId.find(':')), &Backend::Name);
  if (Found == backends().end())
    fail("there is no back end for '{}'", DeviceId);
  return *Found;
}

} // namespace pragmatune
