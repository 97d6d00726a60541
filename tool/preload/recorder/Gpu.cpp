// Stands in front of CUDA's runtime, CUDA's driver and HIP, whose functions
// differ in little but their names.

#include "runtime/support/Symbols.h"
#include "tool/preload/GpuTypes.h"
#include "tool/preload/recorder/Forward.h"
#include "tool/preload/recorder/Recorder.h"

#include <bit>
#include <functional>

using namespace pragmatune;

namespace {

enum class Api { CudaRuntime, CudaDriver, Hip };

struct Function {
  std::string Symbol;
  /// The fat binary that registered it, or the module that it is from.
  void *Owner = nullptr;
  bool IsFromModule = false;
  /// The program's own handle, where the runtime has made another.
  const void *Stub = nullptr;
};

struct Variable {
  const void *Stub;
  std::size_t Size;
};

struct Registry {
  std::mutex Lock;
  std::map<const void *, Function> Functions;
  /// By fat binary and by name in the source.
  std::map<std::pair<void *, std::string>, Variable> Variables;
};

Registry &registry() {
  static auto *const Only = new Registry;
  return *Only;
}

void addFunction(const void *Handle, Function Added) {
  const std::scoped_lock Held(registry().Lock);
  registry().Functions[Handle] = std::move(Added);
}

Function findFunction(const void *Handle) {
  const std::scoped_lock Held(registry().Lock);
  const auto Found = registry().Functions.find(Handle);
  return Found == registry().Functions.end() ? Function() : Found->second;
}

void addVariable(void *Binary, const void *Stub, const char *Symbol,
                 std::size_t Size) {
  const std::scoped_lock Held(registry().Lock);
  registry().Variables[{Binary, nameInSource(Symbol)}] = {Stub, Size};
}

class GpuLaunch final : public PendingLaunch {
public:
  GpuLaunch(Api Vendor, const void *Handle, const LaunchConfig &Config,
            void **Given, std::function<int()> Original)
      : Vendor(Vendor), Kernel(findFunction(Handle)), Stream(Config.Stream),
        Original(std::move(Original)) {
    Symbol = Kernel.Symbol;
    Grid = {Config.Grid.X, Config.Grid.Y, Config.Grid.Z};
    Block = {Config.Block.X, Config.Block.Y, Config.Block.Z};
    Shared = Config.Shared;
    Parameters = Given;
  }

  int forward() override { return Original(); }

  int forwardTimed(std::optional<double> &Milliseconds) override {
    std::array<void *, 2> Events{};
    for (void *&Event : Events)
      call(isDriver() ? "EventCreate" : "EventCreateWithFlags", &Event, 0U);
    call("EventRecord", Events[0], Stream);
    const int Status = Original();
    if (float Elapsed = 0;
        Status == 0 && call("EventRecord", Events[1], Stream) &&
        call("EventSynchronize", Events[1]) &&
        call("EventElapsedTime", &Elapsed, Events[0], Events[1]))
      Milliseconds = Elapsed;
    for (void *Event : Events)
      call(isDriver() ? "EventDestroy_v2" : "EventDestroy", Event);
    return Status;
  }

  bool settle() override {
    // A launch into a graph does not run yet.
    if (int IsCapturing = 0;
        !call("StreamIsCapturing", Stream, &IsCapturing) || IsCapturing)
      return false;
    // This has the runtime load the kernel, which is no part of its time.
    if (std::array<std::size_t, 64> Attributes{}; !Kernel.IsFromModule)
      call("FuncGetAttributes", Attributes.data(), Kernel.Stub);
    return call("StreamSynchronize", Stream);
  }

  bool read(std::uint64_t Address, std::string &Into) override {
    constexpr int InferDirection = 4;
    return (isDriver() ? call("MemcpyDtoHAsync_v2", Into.data(), Address,
                              Into.size(), Stream)
                       : call("MemcpyAsync", Into.data(), Address, Into.size(),
                              InferDirection, Stream)) &&
           call("StreamSynchronize", Stream);
  }

  std::optional<std::string> readVariable(const std::string &Name) override {
    std::uint64_t Address = 0;
    std::size_t Size = 0;
    if (Kernel.IsFromModule) {
      call(isDriver() ? "ModuleGetGlobal_v2" : "ModuleGetGlobal", &Address,
           &Size, Kernel.Owner, Name.c_str());
    } else {
      const std::scoped_lock Held(registry().Lock);
      const auto Found =
          registry().Variables.find({Kernel.Owner, nameInSource(Name)});
      if (Found != registry().Variables.end() &&
          call("GetSymbolAddress", &Address, Found->second.Stub))
        Size = Found->second.Size;
    }
    std::string Bytes(Size, '\0');
    return Size > 0 && read(Address, Bytes) ? std::optional(Bytes)
                                            : std::nullopt;
  }

private:
  bool isDriver() const { return Vendor == Api::CudaDriver; }

  template <typename... Types> bool call(const char *Name, Types... Given) {
    const std::string Prefix = isDriver()           ? "cu"
                               : Vendor == Api::Hip ? "hip"
                                                    : "cuda";
    if (callVendor(Prefix + Name, Given...) == 0)
      return true;
    // The program must not find our failure as its own last error.
    if (!isDriver())
      callVendor(Prefix + "GetLastError");
    return false;
  }

  Api Vendor;
  Function Kernel;
  void *Stream;
  std::function<int()> Original;
};

int launch(Api Vendor, const void *Handle, const LaunchConfig &Config,
           void **Parameters, std::function<int()> Original) {
  GpuLaunch Launch(Vendor, Handle, Config, Parameters, std::move(Original));
  if (!Parameters)
    Launch.Obstacle = "its arguments are not passed one by one";
  return Recorder::instance().launch(Launch);
}

/// With `--default-stream per-thread`, a null stream is this one.
void *perThread(void *Stream) {
  return Stream ? Stream : std::bit_cast<void *>(std::uintptr_t{2});
}

void *asGiven(void *Stream) { return Stream; }

int noteAllocation(int Status, void **Address, std::size_t Size) {
  if (Status == 0)
    Recorder::instance().addAllocation(*Address, Size);
  return Status;
}

} // namespace

// The names are the vendors'.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)

// A function with fewer parameters ignores the last of these.
#define ALLOCATOR(Name)                                                        \
  PRAGMATUNE_EXPORT int Name(void **Address, std::size_t Size, void *Third,    \
                             void *Fourth) {                                   \
    return noteAllocation(PRAGMATUNE_NEXT(Name)(Address, Size, Third, Fourth), \
                          Address, Size);                                      \
  }
#define PITCHED_ALLOCATOR(Name)                                                \
  PRAGMATUNE_EXPORT int Name(void **Address, std::size_t *Pitch,               \
                             std::size_t Width, std::size_t Height) {          \
    const int Status = PRAGMATUNE_NEXT(Name)(Address, Pitch, Width, Height);   \
    return noteAllocation(Status, Address, Status ? 0 : *Pitch * Height);      \
  }
#define DEALLOCATOR(Name)                                                      \
  PRAGMATUNE_EXPORT int Name(void *Address, void *Stream) {                    \
    Recorder::instance().removeAllocation(Address);                            \
    return PRAGMATUNE_NEXT(Name)(Address, Stream);                             \
  }
#define LAUNCHER(Vendor, Name, StreamOf)                                       \
  PRAGMATUNE_EXPORT int Name(const void *Handle, Dim3 Grid, Dim3 Block,        \
                             void **Parameters, std::size_t Shared,            \
                             void *Stream) {                                   \
    return launch(Api::Vendor, Handle,                                         \
                  {Grid, Block, unsigned(Shared), StreamOf(Stream)},           \
                  Parameters, [&] {                                            \
                    return PRAGMATUNE_NEXT(Name)(Handle, Grid, Block,          \
                                                 Parameters, Shared, Stream);  \
                  });                                                          \
  }
#define CONFIGURED_LAUNCHER(Name, StreamOf)                                    \
  PRAGMATUNE_EXPORT int Name(const LaunchConfig *Config, const void *Handle,   \
                             void **Parameters) {                              \
    return launch(Api::CudaRuntime, Handle,                                    \
                  {Config->Grid, Config->Block, Config->Shared,                \
                   StreamOf(Config->Stream)},                                  \
                  Parameters, [&] {                                            \
                    return PRAGMATUNE_NEXT(Name)(Config, Handle, Parameters);  \
                  });                                                          \
  }
#define MODULE_LAUNCHER(Vendor, Name, StreamOf)                                \
  PRAGMATUNE_EXPORT int Name(void *Handle, unsigned X, unsigned Y, unsigned Z, \
                             unsigned BlockX, unsigned BlockY,                 \
                             unsigned BlockZ, unsigned Shared, void *Stream,   \
                             void **Parameters, void **Extra) {                \
    return launch(                                                             \
        Api::Vendor, Handle,                                                   \
        {{X, Y, Z}, {BlockX, BlockY, BlockZ}, Shared, StreamOf(Stream)},       \
        Parameters, [&] {                                                      \
          return PRAGMATUNE_NEXT(Name)(Handle, X, Y, Z, BlockX, BlockY,        \
                                       BlockZ, Shared, Stream, Parameters,     \
                                       Extra);                                 \
        });                                                                    \
  }
#define FUNCTION_GETTER(Name)                                                  \
  PRAGMATUNE_EXPORT int Name(void **Handle, void *Module,                      \
                             const char *Symbol) {                             \
    const int Status = PRAGMATUNE_NEXT(Name)(Handle, Module, Symbol);          \
    if (Status == 0)                                                           \
      addFunction(*Handle, {Symbol, Module, true});                            \
    return Status;                                                             \
  }
#define RUNTIME(Prefix, Vendor)                                                \
  PRAGMATUNE_EXPORT void __##Prefix##RegisterFunction(                         \
      void *Binary, const void *Stub, char *Code, const char *Symbol,          \
      int Limit, void *A, void *B, void *C, void *D, void *E) {                \
    addFunction(Stub, {Symbol, Binary, false, Stub});                          \
    PRAGMATUNE_NEXT(__##Prefix##RegisterFunction)(Binary, Stub, Code, Symbol,  \
                                                  Limit, A, B, C, D, E);       \
  }                                                                            \
  PRAGMATUNE_EXPORT void __##Prefix##RegisterVar(                              \
      void *Binary, void *Stub, char *Address, const char *Symbol,             \
      int IsExtern, std::size_t Size, int IsConstant, int IsGlobal) {          \
    addVariable(Binary, Stub, Symbol, Size);                                   \
    PRAGMATUNE_NEXT(__##Prefix##RegisterVar)(                                  \
        Binary, Stub, Address, Symbol, IsExtern, Size, IsConstant, IsGlobal);  \
  }                                                                            \
  ALLOCATOR(Prefix##Malloc)                                                    \
  ALLOCATOR(Prefix##MallocManaged)                                             \
  ALLOCATOR(Prefix##MallocAsync)                                               \
  ALLOCATOR(Prefix##MallocFromPoolAsync)                                       \
  ALLOCATOR(Prefix##MallocHost)                                                \
  ALLOCATOR(Prefix##HostAlloc)                                                 \
  PITCHED_ALLOCATOR(Prefix##MallocPitch)                                       \
  DEALLOCATOR(Prefix##Free)                                                    \
  DEALLOCATOR(Prefix##FreeAsync)                                               \
  DEALLOCATOR(Prefix##FreeHost)                                                \
  LAUNCHER(Vendor, Prefix##LaunchKernel, asGiven)                              \
  LAUNCHER(Vendor, Prefix##LaunchCooperativeKernel, asGiven)

RUNTIME(cuda, CudaRuntime)
ALLOCATOR(cudaMallocAsync_ptsz)
DEALLOCATOR(cudaFreeAsync_ptsz)
LAUNCHER(CudaRuntime, cudaLaunchKernel_ptsz, perThread)
LAUNCHER(CudaRuntime, cudaLaunchCooperativeKernel_ptsz, perThread)
CONFIGURED_LAUNCHER(cudaLaunchKernelExC, asGiven)
CONFIGURED_LAUNCHER(cudaLaunchKernelExC_ptsz, perThread)

// From CUDA 13 on, `<<<...>>>` goes through these.
LAUNCHER(CudaRuntime, __cudaLaunchKernel, asGiven)
LAUNCHER(CudaRuntime, __cudaLaunchKernel_ptsz, perThread)
PRAGMATUNE_EXPORT int __cudaGetKernel(void **Handle, const void *Stub) {
  const int Status = PRAGMATUNE_NEXT(__cudaGetKernel)(Handle, Stub);
  if (Status == 0)
    addFunction(*Handle, findFunction(Stub));
  return Status;
}

ALLOCATOR(cuMemAlloc_v2)
ALLOCATOR(cuMemAllocManaged)
ALLOCATOR(cuMemAllocAsync)
DEALLOCATOR(cuMemFree_v2)
DEALLOCATOR(cuMemFreeAsync)
FUNCTION_GETTER(cuModuleGetFunction)
MODULE_LAUNCHER(CudaDriver, cuLaunchKernel, asGiven)
MODULE_LAUNCHER(CudaDriver, cuLaunchKernel_ptsz, perThread)

RUNTIME(hip, Hip)
ALLOCATOR(hipHostMalloc)
DEALLOCATOR(hipHostFree)
LAUNCHER(Hip, hipLaunchKernel_spt, perThread)
FUNCTION_GETTER(hipModuleGetFunction)
MODULE_LAUNCHER(Hip, hipModuleLaunchKernel, asGiven)

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
