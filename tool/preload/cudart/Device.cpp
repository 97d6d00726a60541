// The device's properties, streams, events and errors.

#include "runtime/backend/cpu/Stacks.h"
#include "runtime/backend/cpu/prelude/Abi.h"
#include "tool/preload/cudart/Runtime.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <fmt/core.h>
#include <utility>

namespace pragmatune {
namespace {

thread_local CudaError LastError = Success;

struct Property {
  /// Its `cudaDeviceAttr`, or 0.
  int Attribute;
  /// Its place in `cudaDeviceProp` under CUDA 12 and 13, or 0.
  std::size_t Offset12, Offset13;
  std::int64_t Value;
  std::size_t Bytes = sizeof(int);
};

constexpr int Multiprocessors = 8, ResidentThreads = 2048, ResidentBlocks = 32;

/// A small GPU of compute capability 8.0.
constexpr Property Properties[] = {
    {0, 288, 288, 8LL << 30, 8},  // totalGlobalMem
    {8, 296, 296, 48 << 10, 8},   // sharedMemPerBlock
    {12, 304, 304, 65536},        // regsPerBlock
    {10, 308, 308, 32},           // warpSize
    {11, 312, 312, INT32_MAX, 8}, // memPitch
    {1, 320, 320, CpuMaxThreads}, // maxThreadsPerBlock
    {2, 324, 324, CpuMaxThreads}, // maxThreadsDim
    {3, 328, 328, CpuMaxThreads},
    {4, 332, 332, 64},
    {5, 336, 336, INT32_MAX}, // maxGridSize
    {6, 340, 340, 65535},
    {7, 344, 344, 65535},
    {13, 348, 0, 1'000'000},          // clockRate
    {9, 352, 352, 64 << 10, 8},       // totalConstMem
    {75, 360, 360, 8},                // major
    {76, 364, 364, 0},                // minor
    {16, 388, 384, Multiprocessors},  // multiProcessorCount
    {19, 400, 392, 1},                // canMapHostMemory
    {20, 0, 0, 0},                    // computeMode
    {31, 576, 560, 1},                // concurrentKernels
    {41, 604, 588, 1},                // unifiedAddressing
    {36, 608, 0, 1'000'000},          // memoryClockRate
    {37, 612, 592, 256},              // memoryBusWidth
    {38, 616, 596, 4 << 20},          // l2CacheSize
    {39, 624, 604, ResidentThreads},  // maxThreadsPerMultiProcessor
    {81, 640, 624, CpuMaxShared, 8},  // sharedMemPerMultiprocessor
    {82, 648, 632, 65536},            // regsPerMultiprocessor
    {83, 652, 636, 1},                // managedMemory
    {89, 676, 656, 1},                // concurrentManagedAccess
    {95, 688, 668, 1},                // cooperativeLaunch
    {97, 696, 672, CpuMaxShared, 8},  // sharedMemPerBlockOptin
    {106, 712, 688, ResidentBlocks}}; // maxBlocksPerMultiProcessor

int describeDevice(char *Into, int Device, std::size_t Size,
                   std::size_t Property::*Offset) {
  if (Device != 0)
    return setError(InvalidDevice);
  std::memset(Into, 0, Size);
  std::ranges::copy(std::string_view("pragmatune cpu"), Into);
  for (const Property &Each : Properties)
    if (Each.*Offset)
      std::memcpy(Into + Each.*Offset, &Each.Value, Each.Bytes);
  return Success;
}

template <typename Type>
int give(Type *Into, std::type_identity_t<Type> Value) {
  *Into = Value;
  return Success;
}

} // namespace

int setError(CudaError Code) { return LastError = Code; }

// The names are those of CUDA.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

PRAGMATUNE_EXPORT int cudaGetLastError() {
  return std::exchange(LastError, Success);
}
PRAGMATUNE_EXPORT int cudaPeekAtLastError() { return LastError; }

PRAGMATUNE_EXPORT int cudaGetDeviceProperties(char *Into, int Device) {
  return describeDevice(Into, Device, 1008, &Property::Offset13);
}
PRAGMATUNE_EXPORT int cudaGetDeviceProperties_v2(char *Into, int Device) {
  return describeDevice(Into, Device, 1032, &Property::Offset12);
}
PRAGMATUNE_EXPORT int cudaDeviceGetAttribute(int *Value, int Attribute) {
  const auto *Found =
      std::ranges::find(Properties, Attribute, &Property::Attribute);
  if (Found == std::end(Properties))
    refuse(fmt::format("the cpu device lacks attribute {} of "
                       "'cudaDeviceGetAttribute'",
                       Attribute));
  return give(Value, static_cast<int>(Found->Value));
}
PRAGMATUNE_EXPORT int cudaGetDeviceCount(int *Count) { return give(Count, 1); }
PRAGMATUNE_EXPORT int cudaGetDevice(int *Device) { return give(Device, 0); }
PRAGMATUNE_EXPORT int cudaSetDevice(int Device) {
  return Device == 0 ? Success : setError(InvalidDevice);
}
PRAGMATUNE_EXPORT int cudaDriverGetVersion(int *Version) {
  return give(Version, 13000);
}
PRAGMATUNE_EXPORT int cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int *Blocks, const void *, int Threads, std::size_t Shared) {
  return give(
      Blocks,
      std::min<int>(
          {ResidentBlocks, ResidentThreads / std::max(Threads, 1),
           static_cast<int>(CpuMaxShared / std::max<std::size_t>(Shared, 1))}));
}
PRAGMATUNE_EXPORT int
cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *Blocks, const void *,
                                              int Threads, std::size_t Shared)
    __attribute__((
        alias("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags")));

// An event is the time at which it was recorded, and a stream is only a name.
#define CREATOR(Name)                                                          \
  PRAGMATUNE_EXPORT int Name(double **Made) { return give(Made, new double()); }
CREATOR(cudaEventCreate)
CREATOR(cudaEventCreateWithFlags)
CREATOR(cudaStreamCreate)
CREATOR(cudaStreamCreateWithFlags)
CREATOR(cudaStreamCreateWithPriority)
PRAGMATUNE_EXPORT int cudaEventDestroy(const double *Event) {
  delete Event;
  return Success;
}
PRAGMATUNE_EXPORT int cudaStreamDestroy(const double *Stream) {
  delete Stream;
  return Success;
}
PRAGMATUNE_EXPORT_BOTH(cudaEventRecord, _ptsz, double *Event) {
  return give(Event, deviceMilliseconds());
}
PRAGMATUNE_EXPORT_BOTH(cudaEventElapsedTime, _v2, float *Milliseconds,
                       const double *Start, const double *End) {
  return give(Milliseconds, static_cast<float>(*End - *Start));
}
PRAGMATUNE_EXPORT_BOTH(cudaStreamIsCapturing, _ptsz, void *, int *Status) {
  return give(Status, 0);
}
PRAGMATUNE_EXPORT int cudaDeviceGetStreamPriorityRange(int *Least, int *Most) {
  for (int *Priority : {Least, Most})
    if (Priority)
      *Priority = 0;
  return Success;
}
PRAGMATUNE_EXPORT_BOTH(cudaLaunchHostFunc, _ptsz, void *, void (*Call)(void *),
                       void *Data) {
  Call(Data);
  return Success;
}
PRAGMATUNE_EXPORT_BOTH(cudaStreamAddCallback, _ptsz, void *Stream,
                       void (*Call)(void *, int, void *), void *Data) {
  Call(Stream, Success, Data);
  return Success;
}

// There is nothing to wait for, and hints change no result.
#define NOTHING_TO_DO(Name)                                                    \
  PRAGMATUNE_EXPORT_BOTH(Name, _ptsz, ) { return Success; }
NOTHING_TO_DO(cudaDeviceSynchronize)
NOTHING_TO_DO(cudaThreadSynchronize)
NOTHING_TO_DO(cudaStreamSynchronize)
NOTHING_TO_DO(cudaStreamQuery)
NOTHING_TO_DO(cudaStreamWaitEvent)
NOTHING_TO_DO(cudaEventSynchronize)
NOTHING_TO_DO(cudaEventQuery)
NOTHING_TO_DO(cudaDeviceReset)
NOTHING_TO_DO(cudaSetDeviceFlags)
NOTHING_TO_DO(cudaDeviceSetLimit)
NOTHING_TO_DO(cudaDeviceSetCacheConfig)
NOTHING_TO_DO(cudaDeviceSetSharedMemConfig)
NOTHING_TO_DO(cudaFuncSetAttribute)
NOTHING_TO_DO(cudaFuncSetCacheConfig)
NOTHING_TO_DO(cudaFuncSetSharedMemConfig)
NOTHING_TO_DO(cudaHostRegister)
NOTHING_TO_DO(cudaHostUnregister)
NOTHING_TO_DO(cudaMemAdvise)
NOTHING_TO_DO(cudaMemAdvise_v2)
NOTHING_TO_DO(cudaMemPrefetchAsync)
NOTHING_TO_DO(cudaMemPrefetchAsync_v2)
NOTHING_TO_DO(cudaStreamAttachMemAsync)
NOTHING_TO_DO(cudaProfilerStart)
NOTHING_TO_DO(cudaProfilerStop)

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

} // namespace pragmatune
