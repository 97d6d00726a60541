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

std::string flagsFromEnvironment(Language Dialect) {
  constexpr std::array OpenCL{"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS",
                              "AMD_OCL_BUILD_OPTIONS_APPEND"};
  constexpr std::array Others{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS",
                              "HIPCC_COMPILE_FLAGS_APPEND"};
  std::string Text;
  for (const char *Name : Dialect == Language::OpenCL ? OpenCL : Others)
    if (const char *Flags = std::getenv(Name); Flags && *Flags)
      Text += fmt::format(" {}={}", Name, Flags);
  return Text;
}

} // namespace pragmatune
