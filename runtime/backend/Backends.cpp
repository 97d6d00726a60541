#include "runtime/backend/Backend.h"
#include "runtime/backend/opencl/OpenCL.h"

namespace pragmatune {

std::span<const Backend> backends() {
  static const std::array Table = {
      openclBackend(),
  };
  return Table;
}

} // namespace pragmatune
