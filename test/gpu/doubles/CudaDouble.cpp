// A double of libcuda.so.1. cuda.h checks each signature, and gives the calls
// their versioned names and the attributes their numbers.

#include "Simulator.h"

#include <cuda.h>
#include <elf.h>
#include <map>

using namespace simulator;

#define GLOBAL(...)                                                            \
  return CUresult(global(__func__, [&]() -> int { return __VA_ARGS__; }))
#define IN_CONTEXT(...)                                                        \
  require(Current, "this thread has a context");                               \
  return CUresult(inContext(__func__, [&]() -> int { return __VA_ARGS__; }))

namespace {

// NOLINTNEXTLINE(performance-no-int-to-ptr)
void *host(CUdeviceptr Address) { return reinterpret_cast<void *>(Address); }
template <typename T> void **out(T *Handle) {
  return reinterpret_cast<void **>(Handle);
}

int Primary;
thread_local CUcontext Current;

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
  case CU_DEVICE_ATTRIBUTE_INTEGRATED:
    return setting("INTEGRATED", 0);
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
  GLOBAL(*out(Context) = &Primary, openContext());
}
CUresult cuDevicePrimaryCtxRelease(CUdevice) { GLOBAL(closeContext()); }
CUresult cuCtxSetCurrent(CUcontext Context) {
  require(!Context || *out(&Context) == &Primary,
          "a context is retained first");
  GLOBAL(Current = Context, 0);
}
CUresult cuCtxGetCurrent(CUcontext *Context) { GLOBAL(*Context = Current, 0); }
CUresult cuCtxGetDevice(CUdevice *Device) { IN_CONTEXT(*Device = 0); }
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
CUresult cuMemcpyHtoDAsync(CUdeviceptr To, const void *From, size_t Size,
                           CUstream Stream) {
  IN_CONTEXT(
      outsideCapture(Stream, [&] { return cuMemcpyHtoD(To, From, Size); }));
}
CUresult cuMemcpyDtoHAsync(void *To, CUdeviceptr From, size_t Size,
                           CUstream Stream) {
  IN_CONTEXT(
      outsideCapture(Stream, [&] { return cuMemcpyDtoH(To, From, Size); }));
}
CUresult cuMemcpyDtoDAsync(CUdeviceptr To, CUdeviceptr From, size_t Size,
                           CUstream Stream) {
  IN_CONTEXT(
      outsideCapture(Stream, [&] { return cuMemcpyDtoD(To, From, Size); }));
}
CUresult cuArray3DCreate(CUarray *Array,
                         const CUDA_ARRAY3D_DESCRIPTOR *Wanted) {
  require(Wanted->Flags == CUDA_ARRAY3D_SURFACE_LDST,
          "an array allows surfaces");
  const std::map<int, size_t> Bytes{{CU_AD_FORMAT_FLOAT, 4},
                                    {CU_AD_FORMAT_SIGNED_INT16, 2}};
  IN_CONTEXT(createArray(out(Array),
                         {Wanted->Width, Wanted->Height, Wanted->Depth},
                         Bytes.at(Wanted->Format) * Wanted->NumChannels));
}
CUresult cuArrayDestroy(CUarray Array) { IN_CONTEXT(release(Array)); }
CUresult cuMemcpy3D(const CUDA_MEMCPY3D *P) {
  require(P->srcMemoryType ==
                  (P->srcArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST) &&
              P->dstMemoryType ==
                  (P->dstArray ? CU_MEMORYTYPE_ARRAY : CU_MEMORYTYPE_HOST),
          "an end has its kind");
  require(P->srcPitch == P->WidthInBytes && P->dstPitch == P->WidthInBytes &&
              P->srcHeight == P->Height && P->dstHeight == P->Height,
          "rows are packed");
  IN_CONTEXT(copyArray(
      P->dstArray, P->dstHost, P->srcArray, P->srcHost,
      {P->WidthInBytes / pixelBytes(P->dstArray ? P->dstArray : P->srcArray),
       P->Height, P->Depth}));
}
CUresult cuTexObjectCreate(CUtexObject *Object,
                           const CUDA_RESOURCE_DESC *Resource,
                           const CUDA_TEXTURE_DESC *Reads,
                           const CUDA_RESOURCE_VIEW_DESC *) {
  require(Resource->resType == CU_RESOURCE_TYPE_ARRAY,
          "a resource is an array");
  IN_CONTEXT(createObject(
      out(Object), Resource->res.array.hArray,
      std::string("texture") +
          (Reads->addressMode[2] == CU_TR_ADDRESS_MODE_MIRROR ? " mirror"
                                                              : "") +
          (Reads->filterMode == CU_TR_FILTER_MODE_LINEAR ? " linear" : "") +
          (Reads->flags & CU_TRSF_NORMALIZED_COORDINATES ? " normalized" : "") +
          (Reads->flags & CU_TRSF_READ_AS_INTEGER ? "" : " fraction")));
}
CUresult cuTexObjectDestroy(CUtexObject Object) {
  IN_CONTEXT(destroyObject(host(Object)));
}
CUresult cuSurfObjectCreate(CUsurfObject *Object,
                            const CUDA_RESOURCE_DESC *Resource) {
  IN_CONTEXT(createObject(out(Object), Resource->res.array.hArray, "surface"));
}
CUresult cuSurfObjectDestroy(CUsurfObject Object) {
  IN_CONTEXT(destroyObject(host(Object)));
}
/// The map has the address, and then the first two sizes, the first stride and
/// the first two sides of the box.
CUresult cuTensorMapEncodeTiled(
    CUtensorMap *Map, CUtensorMapDataType Type, cuuint32_t Rank, void *Address,
    const cuuint64_t *Size, const cuuint64_t *Strides, const cuuint32_t *Box,
    const cuuint32_t *Steps, CUtensorMapInterleave Interleave,
    CUtensorMapSwizzle Swizzle, CUtensorMapL2promotion Promotion,
    CUtensorMapFloatOOBfill Fill) {
  require(reinterpret_cast<std::uintptr_t>(Map) % 64 == 0, "a map is aligned");
  require(Rank == 2 && Steps[0] == 1 && Steps[1] == 1 &&
              Interleave == CU_TENSOR_MAP_INTERLEAVE_NONE &&
              Fill == CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
          "a tensor is one that the double knows");
  requireAllocated(Address, (Size[1] - 1) * Strides[0] + Size[0]);
  const std::map<int, std::string> Types{
      {CU_TENSOR_MAP_DATA_TYPE_FLOAT32, "float"},
      {CU_TENSOR_MAP_DATA_TYPE_UINT16, "ushort"},
      {CU_TENSOR_MAP_DATA_TYPE_FLOAT16, "half"},
      {CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, "bfloat16"}};
  note("tensor of " + Types.at(Type) +
       (Swizzle == CU_TENSOR_MAP_SWIZZLE_128B ? " swizzled by 128" : "") +
       (Promotion == CU_TENSOR_MAP_L2_PROMOTION_L2_256B ? " promoted by 256"
                                                        : ""));
  *Map = {{reinterpret_cast<cuuint64_t>(Address), Size[0], Size[1], Strides[0],
           Box[0], Box[1]}};
  IN_CONTEXT(Strides[0] % 16 == 0 ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE);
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
  const std::map<int, long> Known{
      {CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, setting("THREADS", 1024)},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, setting("CLUSTER", 0)},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT, 0},
      {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH, 0}};
  IN_CONTEXT(*Value = Known.at(Which), 0);
}
CUresult cuFuncSetAttribute(CUfunction Function, CUfunction_attribute Which,
                            int Value) {
  if (Which == CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED && Value) {
    IN_CONTEXT(allowLargeClusters(Function));
  }
  require(Which == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
          "an attribute is one that the double knows");
  IN_CONTEXT(allowShared(Function, Value));
}
CUresult cuLaunchKernel(CUfunction Function, unsigned GridX, unsigned GridY,
                        unsigned GridZ, unsigned X, unsigned Y, unsigned Z,
                        unsigned Shared, CUstream, void **Parameters,
                        void **Extra) {
  require(!Extra, "parameters are given one way");
  IN_CONTEXT(launch(Function, {GridX, GridY, GridZ}, {X, Y, Z}, Shared,
                    48 << 10, Parameters));
}
CUresult cuLaunchCooperativeKernel(CUfunction Function, unsigned GridX,
                                   unsigned GridY, unsigned GridZ, unsigned X,
                                   unsigned Y, unsigned Z, unsigned Shared,
                                   CUstream, void **Parameters) {
  IN_CONTEXT(launch(Function, {GridX, GridY, GridZ}, {X, Y, Z}, Shared,
                    48 << 10, Parameters));
}
CUresult cuStreamSynchronize(CUstream Stream) {
  IN_CONTEXT(outsideCapture(Stream, synchronize));
}
CUresult cuStreamIsCapturing(CUstream Stream, CUstreamCaptureStatus *State) {
  IN_CONTEXT(*State = isCapturing(Stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                          : CU_STREAM_CAPTURE_STATUS_NONE,
             0);
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *Mode) {
  GLOBAL(exchangeCaptureMode(reinterpret_cast<int *>(Mode)));
}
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
