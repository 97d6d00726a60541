// A double of libamdhip64.so. HIP's header checks each signature, and gives the
// attributes their numbers and the properties their layout.

#include "Simulator.h"

#include <elf.h>
#include <hip/hip_runtime_api.h>
#include <map>
#include <utility>

using namespace simulator;

#define GLOBAL(...)                                                            \
  return remembered(global(__func__, [&]() -> int { return __VA_ARGS__; }))
#define IN_CONTEXT(...)                                                        \
  return remembered(inContext(__func__, [&]() -> int { return __VA_ARGS__; }))

namespace {

template <typename T> void **out(T *Handle) {
  return reinterpret_cast<void **>(Handle);
}

thread_local hipError_t LastError = hipSuccess;

/// As in ROCm 7, a later success leaves a failure in place.
hipError_t remembered(int Status) {
  if (Status != hipSuccess && Status != hipErrorNotReady)
    LastError = hipError_t(Status);
  return hipError_t(Status);
}

int attribute(hipDeviceAttribute_t Which) {
  switch (Which) {
  case hipDeviceAttributeWarpSize:
    return 64;
  case hipDeviceAttributeMultiprocessorCount:
    return 7;
  case hipDeviceAttributeMaxThreadsPerBlock:
  case hipDeviceAttributeMaxBlockDimX:
    return 1024;
  case hipDeviceAttributeMaxBlockDimY:
    return 512;
  case hipDeviceAttributeMaxBlockDimZ:
    return 64;
  case hipDeviceAttributeMaxSharedMemoryPerBlock:
    return 64 << 10;
  case hipDeviceAttributeIntegrated:
    return setting("INTEGRATED", 0);
  case hipDeviceAttributeL2CacheSize:
    return 4 << 20;
  default:
    require(false, "an attribute is one that the double knows");
    return 0;
  }
}

// ROCm 7 made the source const.
#if HIP_VERSION_MAJOR >= 7
using HostSource = const void *;
#else
using HostSource = void *;
#endif

} // namespace

const char *hipGetErrorName(hipError_t Status) {
  return Status == hipErrorIllegalAddress ? "hipErrorIllegalAddress" : nullptr;
}
const char *hipGetErrorString(hipError_t Status) {
  return hipGetErrorName(Status);
}
hipError_t hipPeekAtLastError() { return LastError; }
hipError_t hipGetLastError() { return std::exchange(LastError, hipSuccess); }
hipError_t hipInit(unsigned) { GLOBAL(initialize()); }
hipError_t hipRuntimeGetVersion(int *Version) {
  GLOBAL(*Version = HIP_VERSION, 0);
}
hipError_t hipGetDeviceCount(int *Count) { GLOBAL(countDevices(Count)); }
hipError_t hipDeviceGet(hipDevice_t *Device, int Ordinal) {
  GLOBAL(findDevice(Device, Ordinal));
}
hipError_t hipDeviceGetAttribute(int *Value, hipDeviceAttribute_t Which, int) {
  GLOBAL(*Value = attribute(Which), 0);
}
hipError_t hipGetDeviceProperties(hipDeviceProp_t *Properties, int) {
  *Properties = {};
  GLOBAL(copyText(Properties->gcnArchName, sizeof Properties->gcnArchName,
                  "gfx90a:sramecc+:xnack-"));
}
hipError_t hipDeviceGetName(char *Name, int Size, hipDevice_t) {
  GLOBAL(copyText(Name, Size, "HIP test double"));
}
hipError_t hipDeviceGetPCIBusId(char *Address, int Size, int) {
  GLOBAL(copyText(Address, Size, "0001:3b:02.1"));
}
hipError_t hipDeviceTotalMem(size_t *Bytes, hipDevice_t) {
  size_t Free = 0;
  GLOBAL(memoryInfo(&Free, Bytes));
}
hipError_t hipSetDevice(int) { GLOBAL(keepContext()); }
hipError_t hipGetDevice(int *Device) { GLOBAL(*Device = 0); }
hipError_t hipMemGetInfo(size_t *Free, size_t *Total) {
  IN_CONTEXT(memoryInfo(Free, Total));
}
hipError_t hipMalloc(void **Address, size_t Size) {
  IN_CONTEXT(allocate(Address, Size));
}
hipError_t hipFree(void *Address) { IN_CONTEXT(release(Address)); }
hipError_t hipMemcpyHtoD(hipDeviceptr_t To, HostSource From, size_t Size) {
  IN_CONTEXT(copy(To, true, From, false, Size));
}
hipError_t hipMemcpyDtoH(void *To, hipDeviceptr_t From, size_t Size) {
  IN_CONTEXT(copy(To, false, From, true, Size));
}
hipError_t hipMemcpyDtoD(hipDeviceptr_t To, hipDeviceptr_t From, size_t Size) {
  IN_CONTEXT(copy(To, true, From, true, Size));
}
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t To, HostSource From, size_t Size,
                              hipStream_t Stream) {
  IN_CONTEXT(
      outsideCapture(Stream, [&] { return hipMemcpyHtoD(To, From, Size); }));
}
hipError_t hipMemcpyDtoHAsync(void *To, hipDeviceptr_t From, size_t Size,
                              hipStream_t Stream) {
  IN_CONTEXT(
      outsideCapture(Stream, [&] { return hipMemcpyDtoH(To, From, Size); }));
}
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t To, hipDeviceptr_t From,
                              size_t Size, hipStream_t Stream) {
  IN_CONTEXT(
      outsideCapture(Stream, [&] { return hipMemcpyDtoD(To, From, Size); }));
}
hipError_t hipArray3DCreate(hipArray_t *Array,
                            const HIP_ARRAY3D_DESCRIPTOR *Wanted) {
  require(Wanted->Flags == hipArraySurfaceLoadStore,
          "an array allows surfaces");
  const std::map<int, size_t> Bytes{{HIP_AD_FORMAT_FLOAT, 4},
                                    {HIP_AD_FORMAT_SIGNED_INT16, 2}};
  IN_CONTEXT(createArray(out(Array),
                         {Wanted->Width, Wanted->Height, Wanted->Depth},
                         Bytes.at(Wanted->Format) * Wanted->NumChannels));
}
hipError_t hipArrayDestroy(hipArray_t Array) { IN_CONTEXT(release(Array)); }
hipError_t hipMemcpy3D(const hipMemcpy3DParms *P) {
  require(P->kind == (!P->srcArray   ? hipMemcpyHostToDevice
                      : !P->dstArray ? hipMemcpyDeviceToHost
                                     : hipMemcpyDeviceToDevice),
          "a copy has its direction");
  for (const hipPitchedPtr &Host : {P->srcPtr, P->dstPtr})
    require(!Host.ptr ||
                (Host.pitch ==
                     P->extent.width *
                         pixelBytes(P->dstArray ? P->dstArray : P->srcArray) &&
                 Host.ysize == P->extent.height),
            "rows are packed");
  IN_CONTEXT(copyArray(P->dstArray, P->dstPtr.ptr, P->srcArray, P->srcPtr.ptr,
                       {P->extent.width, P->extent.height, P->extent.depth}));
}
hipError_t hipTexObjectCreate(hipTextureObject_t *Object,
                              const HIP_RESOURCE_DESC *Resource,
                              const HIP_TEXTURE_DESC *Reads,
                              const HIP_RESOURCE_VIEW_DESC *) {
  require(Resource->resType == HIP_RESOURCE_TYPE_ARRAY,
          "a resource is an array");
  IN_CONTEXT(createObject(
      out(Object), Resource->res.array.hArray,
      std::string("texture") +
          (Reads->addressMode[2] == HIP_TR_ADDRESS_MODE_MIRROR ? " mirror"
                                                               : "") +
          (Reads->filterMode == HIP_TR_FILTER_MODE_LINEAR ? " linear" : "") +
          (Reads->flags & HIP_TRSF_NORMALIZED_COORDINATES ? " normalized"
                                                          : "") +
          (Reads->flags & HIP_TRSF_READ_AS_INTEGER ? "" : " fraction")));
}
hipError_t hipTexObjectDestroy(hipTextureObject_t Object) {
  IN_CONTEXT(destroyObject(Object));
}
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t *Object,
                                  const hipResourceDesc *Resource) {
  IN_CONTEXT(createObject(out(Object), Resource->res.array.array, "surface"));
}
hipError_t hipDestroySurfaceObject(hipSurfaceObject_t Object) {
  IN_CONTEXT(destroyObject(Object));
}
hipError_t hipModuleLoadData(hipModule_t *Module, const void *Image) {
  IN_CONTEXT(loadModule(out(Module), Image, EM_AMDGPU));
}
hipError_t hipModuleUnload(hipModule_t Module) {
  IN_CONTEXT(unloadModule(Module));
}
hipError_t hipModuleGetFunction(hipFunction_t *Function, hipModule_t Module,
                                const char *Name) {
  IN_CONTEXT(findFunction(out(Function), Module, Name));
}
hipError_t hipModuleGetGlobal(hipDeviceptr_t *Address, size_t *Size,
                              hipModule_t Module, const char *Name) {
  IN_CONTEXT(findVariable(Address, Size, Module, Name));
}
hipError_t hipFuncGetAttribute(int *Value, hipFunction_attribute Which,
                               hipFunction_t) {
  require(Which == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
          "an attribute is one that the double knows");
  IN_CONTEXT(*Value = setting("THREADS", 1024), 0);
}
hipError_t hipModuleLaunchKernel(hipFunction_t Function, unsigned GridX,
                                 unsigned GridY, unsigned GridZ, unsigned X,
                                 unsigned Y, unsigned Z, unsigned Shared,
                                 hipStream_t, void **Parameters, void **Extra) {
  require(!Extra, "parameters are given one way");
  IN_CONTEXT(launch(Function, {GridX, GridY, GridZ}, {X, Y, Z}, Shared,
                    64 << 10, Parameters));
}
hipError_t hipStreamSynchronize(hipStream_t Stream) {
  IN_CONTEXT(outsideCapture(Stream, synchronize));
}
hipError_t hipStreamIsCapturing(hipStream_t Stream,
                                hipStreamCaptureStatus *State) {
  IN_CONTEXT(*State = isCapturing(Stream) ? hipStreamCaptureStatusActive
                                          : hipStreamCaptureStatusNone,
             0);
}
hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode *Mode) {
  GLOBAL(exchangeCaptureMode(reinterpret_cast<int *>(Mode)));
}
hipError_t hipEventCreateWithFlags(hipEvent_t *Event, unsigned Flags) {
  require(!(Flags & hipEventDisableTiming), "an event keeps time");
  IN_CONTEXT(createEvent(out(Event)));
}
hipError_t hipEventDestroy(hipEvent_t Event) {
  IN_CONTEXT(destroyEvent(Event));
}
hipError_t hipEventRecord(hipEvent_t Event, hipStream_t) {
  IN_CONTEXT(recordEvent(Event));
}
hipError_t hipEventQuery(hipEvent_t Event) { IN_CONTEXT(queryEvent(Event)); }
hipError_t hipEventElapsedTime(float *Time, hipEvent_t Start, hipEvent_t Stop) {
  IN_CONTEXT(elapsedTime(Time, Start, Stop));
}
