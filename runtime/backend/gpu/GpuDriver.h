// CUDA's driver API and HIP's module API as one table of functions. They are
// declared here so that a build needs neither vendor's headers; the test
// doubles, which are built from those headers, hold the two together.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_GPUDRIVER_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_GPUDRIVER_H

#include "runtime/backend/gpu/Toolkit.h"

#include <cstdint>
#include <functional>

namespace pragmatune {

/// A CUdeviceptr or a hipDeviceptr_t, which are passed alike.
using DeviceAddress = std::uint64_t;

class GpuDriver {
public:
  /// Loads the library and calls nothing in it. Throws Error if it is missing.
  explicit GpuDriver(Vendor Maker);

  /// The status codes that the vendors share and that callers tell apart.
  enum : int {
    Success = 0,
    OutOfMemory = 2,
    NotReady = 600,
    LaunchTimeout = 702
  };

  /// CU_FUNC_ATTRIBUTE_*, of which HIP has the first two. A cluster's height
  /// and depth follow its width.
  enum : int {
    FunctionMaxThreads = 0,
    FunctionMaxDynamicShared = 8,
    FunctionClusterWidth = 11,
    FunctionAllowsLargeClusters = 14
  };

  /// One of CU_DEVICE_ATTRIBUTE_*, and the like hipDeviceAttribute*.
  struct Attribute {
    int Cuda, Hip;
  };
  static constexpr Attribute WarpSize{10, 87}, ComputeUnits{16, 63},
      MaxThreads{1, 56}, MaxShared{8, 74}, OptInShared{97, 74}, L2Bytes{38, 19},
      Integrated{18, 16}, MaxBlock[] = {{2, 26}, {3, 27}, {4, 28}};

  /// Starts the driver and counts its devices. Throws Error if there is none.
  int start() const;
  /// Throws Error where the driver has no such device.
  int device(int Ordinal) const;
  std::int64_t attribute(int Device, Attribute Which) const;
  /// As in "sm_90" or "gfx90a".
  std::string architecture(int Device) const;
  /// As in "0000:3b:00.0".
  std::string pciAddress(int Device) const;
  /// The newest CUDA that the driver runs, as in 12040. For HIP, its own.
  int version() const;
  /// As in "libcuda.so.580.65.06".
  std::string fileName() const;
  /// Returns that name, with more where it does not tell releases apart.
  std::string release() const;
  /// Returns the status of Call, which is repeated while an MPS server starts.
  static int whenReady(const std::function<int()> &Call);

  /// As in "an illegal memory access was encountered (CUDA_ERROR_...)".
  std::string describe(int Status) const;
  /// Throws Error, as "cannot DOING: ...", unless Status is Success.
  void check(int Status, std::string_view Doing) const;

  /// A call that few runs need. Throws Error where the driver lacks it. ROCm 5
  /// has a few only under their C++ names.
  template <typename Function>
  Function *lookUp(const char *Cuda, const char *Hip,
                   const char *Mangled = nullptr) const {
    if (Mangled && Library.find(Mangled))
      Hip = Mangled;
    return Library.get<Function>(Maker == Vendor::Nvidia ? Cuda : Hip);
  }

  const Vendor Maker;

  int (*DeviceName)(char *, int Size, int Device);
  int (*DevicePciAddress)(char *, int Size, int Device);
  int (*DeviceMemory)(std::size_t *, int Device);
  int (*MemoryInfo)(std::size_t *Free, std::size_t *Total);
  int (*Allocate)(DeviceAddress *, std::size_t);
  int (*Release)(DeviceAddress);
  int (*CopyToDevice)(DeviceAddress, const void *, std::size_t);
  int (*CopyToHost)(void *, DeviceAddress, std::size_t);
  int (*CopyOnDevice)(DeviceAddress To, DeviceAddress From, std::size_t,
                      void *Stream);
  int (*LoadModule)(void **, const void *Image);
  int (*UnloadModule)(void *);
  int (*FindFunction)(void **, void *Module, const char *);
  int (*FindVariable)(DeviceAddress *, std::size_t *, void *Module,
                      const char *);
  int (*FunctionAttribute)(int *, int Which, void *Function);
  int (*Launch)(void *Function, unsigned, unsigned, unsigned, unsigned,
                unsigned, unsigned, unsigned Shared, void *Stream,
                void **Parameters, void **Extra);
  int (*Synchronize)(void *Stream);
  int (*CreateEvent)(void **, unsigned Flags);
  int (*DestroyEvent)(void *);
  int (*RecordEvent)(void *, void *Stream);
  int (*QueryEvent)(void *);
  int (*ElapsedTime)(float *Milliseconds, void *Start, void *Stop);

  /// Null before ROCm 5.5.
  int (*LaunchCooperative)(void *Function, unsigned, unsigned, unsigned,
                           unsigned, unsigned, unsigned, unsigned Shared,
                           void *Stream, void **Parameters) = nullptr;
  /// CUDA alone has these.
  int (*SetFunctionAttribute)(void *Function, int Which, int) = nullptr;
  int (*RetainContext)(void **, int Device) = nullptr;
  int (*ReleaseContext)(int Device) = nullptr;
  int (*SetContext)(void *) = nullptr;
  /// HIP alone has this.
  int (*SetDevice)(int Device) = nullptr;

private:
  template <typename Function>
  void bind(Function *&Pointer, const char *Cuda, const char *Hip);

  SharedLibrary Library;
  int (*Initialize)(unsigned Flags);
  int (*Version)(int *);
  int (*DeviceCount)(int *);
  int (*DeviceAt)(int *, int Ordinal);
  int (*DeviceAttribute)(int *, int Which, int Device);
};

} // namespace pragmatune

#endif
