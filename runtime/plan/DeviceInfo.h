// What is known of a device without opening it: its names and its limits.
// Restrictions read these facts as `device.*`.

#ifndef PRAGMATUNE_RUNTIME_PLAN_DEVICEINFO_H
#define PRAGMATUNE_RUNTIME_PLAN_DEVICEINFO_H

#include <pragmatune/Plan.h>

#include <array>

namespace pragmatune {

using Extent = std::array<std::int64_t, 3>;

struct DeviceInfo {
  /// As in "cuda:0" or "cpu".
  std::string Id;
  /// The target's name in results.
  std::string Name;
  /// As in "sm_90" or "gfx90a". Empty where it is not known.
  std::string Architecture;
  /// The versions of the driver and its compiler. Measurements are keyed by it.
  std::string Driver;
  std::vector<Language> Languages;
  /// Kernels run on the cores that also compile.
  bool IsCpu = false;
  std::int64_t WarpSize = 1, ComputeUnits = 1;
  std::int64_t MaxThreadsPerBlock = 0, SharedMemoryPerBlock = 0;
  Extent MaxBlock{};
  std::int64_t MemoryBytes = 0, MaxBufferBytes = 0;
  bool HasEnergyCounter = false;
  /// The PCI address, where it is known.
  std::string Location;
  /// Those of an OpenCL device.
  std::vector<std::string> Extensions;
  /// On `cuda:N` and `hip:N`: what compiles the variants, as in "NVRTC 13.0";
  /// and what builds users' programs here, as in "nvcc 13.0.88", if that is
  /// another compiler.
  std::string SearchCompiler, ShippingCompiler;
};

/// Returns whether Name is that of the built-in device that emulates a GPU,
/// with 32 or with 64 lanes. Its times are no guide to any other device.
inline bool isEmulator(const std::string &Name) {
  return Name == "cpu" || Name == "cpu:64";
}

} // namespace pragmatune

#endif
