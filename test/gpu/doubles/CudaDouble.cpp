// A double of libcuda.so.1. cuda.h checks each signature, and gives the calls
// their versioned names and the attributes their numbers.

#include "Simulator.h"

#include <cuda.h>
#include <elf.h>

using namespace simulator;

#define GLOBAL(...)                                                            \
  return CUresult(global(__func__, [&]() -> int { return __VA_ARGS__; }))
#define IN_CONTEXT(...)                                                        \
  return CUresult(inContext(__func__, [&]() -> int { return __VA_ARGS__; }))

namespace {

// NOLINTNEXTLINE(performance-no-int-to-ptr)
void *host(CUdeviceptr Address) { return reinterpret_cast<void *>(Address); }
template <typename T> void **out(T *Handle) {
  return reinterpret_cast<void **>(Handle);
}

int attribute(CUdevice_attribute Which) {
  switch (Which) {
  case CU_DEVICE_ATTRIBUTE_WARP_SIZE:
    return 32;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
    return 7;
  case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X:
    return 1024;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y:
    return 512;
  case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z:
    return 64;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK:
    return 48 << 10;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN:
    return 227 << 10;
  case CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE:
    return 4 << 20;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    return 9;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
    return 0;
  default:
    require(false, "an attribute is one that the double knows");
    return 0;
  }
}

} // namespace

CUresult cuGetErrorName(CUresult Status, const char **Name) {
  *Name = Status == CUDA_ERROR_ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                               : nullptr;
  return *Name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
CUresult cuGetErrorString(CUresult Status, const char **Text) {
  return cuGetErrorName(Status, Text);
}
CUresult cuInit(unsigned) { GLOBAL(initialize()); }
CUresult cuDriverGetVersion(int *Version) {
  GLOBAL(*Version = setting("VERSION", 14000), 0);
}
CUresult cuDeviceGetCount(int *Count) { GLOBAL(countDevices(Count)); }
CUresult cuDeviceGet(CUdevice *Device, int Ordinal) {
  GLOBAL(findDevice(Device, Ordinal));
}
CUresult cuDeviceGetAttribute(int *Value, CUdevice_attribute Which, CUdevice) {
  GLOBAL(*Value = attribute(Which), 0);
}
CUresult cuDeviceGetName(char *Name, int Size, CUdevice) {
  GLOBAL(copyText(Name, Size, "CUDA test double"));
}
CUresult cuDeviceGetPCIBusId(char *Address, int Size, CUdevice) {
  GLOBAL(copyText(Address, Size, "0001:3b:02.1"));
}
CUresult cuDeviceTotalMem(size_t *Bytes, CUdevice) {
  size_t Free = 0;
  GLOBAL(memoryInfo(&Free, Bytes));
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *Context, CUdevice) {
  static int Primary;
  GLOBAL(*out(Context) = &Primary, 0);
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { GLOBAL(closeContext()); }
CUresult cuCtxSetCurrent(CUcontext Context) {
  require(Context, "a context is retained first");
  GLOBAL(openContext());
}
CUresult cuMemGetInfo(size_t *Free, size_t *Total) {
  IN_CONTEXT(memoryInfo(Free, Total));
}
CUresult cuMemAlloc(CUdeviceptr *Address, size_t Size) {
  IN_CONTEXT(allocate(out(Address), Size));
}
CUresult cuMemFree(CUdeviceptr Address) { IN_CONTEXT(release(host(Address))); }
CUresult cuMemcpyHtoD(CUdeviceptr To, const void *From, size_t Size) {
  IN_CONTEXT(copy(host(To), true, From, false, Size));
}
CUresult cuMemcpyDtoH(void *To, CUdeviceptr From, size_t Size) {
  IN_CONTEXT(copy(To, false, host(From), true, Size));
}
CUresult cuMemcpyDtoD(CUdeviceptr To, CUdeviceptr From, size_t Size) {
  IN_CONTEXT(copy(host(To), true, host(From), true, Size));
}
CUresult cuModuleLoadData(CUmodule *Module, const void *Image) {
  IN_CONTEXT(loadModule(out(Module), Image, EM_CUDA));
}
CUresult cuModuleUnload(CUmodule Module) { IN_CONTEXT(unloadModule(Module)); }
CUresult cuModuleGetFunction(CUfunction *Function, CUmodule Module,
                             const char *Name) {
  IN_CONTEXT(findFunction(out(Function), Module, Name));
}
CUresult cuModuleGetGlobal(CUdeviceptr *Address, size_t *Size, CUmodule Module,
                           const char *Name) {
  IN_CONTEXT(findVariable(out(Address), Size, Module, Name));
}
CUresult cuFuncGetAttribute(int *Value, CUfunction_attribute Which,
                            CUfunction) {
  require(Which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
          "an attribute is one that the double knows");
  IN_CONTEXT(*Value = 512, 0);
}
CUresult cuFuncSetAttribute(CUfunction Function, CUfunction_attribute Which,
                            int Value) {
  require(Which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          "an attribute is one that the double knows");
  IN_CONTEXT(allowShared(Function, Value));
}
CUresult cuLaunchKernel(CUfunction Function, unsigned GridX, unsigned GridY,
                        unsigned GridZ, unsigned X, unsigned Y, unsigned Z,
                        unsigned Shared, CUstream, void **Parameters,
                        void **Extra) {
  require(!Extra, "parameters are given one way");
  IN_CONTEXT(launch(Function, size_t{GridX} * GridY * GridZ, X * Y * Z, Shared,
                    48 << 10, Parameters));
}
CUresult cuLaunchCooperativeKernel(CUfunction Function, unsigned GridX,
                                   unsigned GridY, unsigned GridZ, unsigned X,
                                   unsigned Y, unsigned Z, unsigned Shared,
                                   CUstream, void **Parameters) {
  IN_CONTEXT(launch(Function, size_t{GridX} * GridY * GridZ, X * Y * Z, Shared,
                    48 << 10, Parameters));
}
CUresult cuStreamSynchronize(CUstream) { IN_CONTEXT(synchronize()); }
CUresult cuEventCreate(CUevent *Event, unsigned Flags) {
  require(!(Flags & CU_EVENT_DISABLE_TIMING), "an event keeps time");
  IN_CONTEXT(createEvent(out(Event)));
}
CUresult cuEventDestroy(CUevent Event) { IN_CONTEXT(destroyEvent(Event)); }
CUresult cuEventRecord(CUevent Event, CUstream) {
  IN_CONTEXT(recordEvent(Event));
}
CUresult cuEventQuery(CUevent Event) { IN_CONTEXT(queryEvent(Event)); }
CUresult cuEventElapsedTime(float *Time, CUevent Start, CUevent Stop) {
  IN_CONTEXT(elapsedTime(Time, Start, Stop));
}
