#include "runtime/backend/gpu/Context.h"

#include <algorithm>

namespace pragmatune {
namespace {

int startedDevice(const GpuDriver &Api, int Ordinal) {
  Api.start();
  return Api.device(Ordinal);
}

[[noreturn]] void refuse(const std::string &Why) {
  throw VariantFailure(Status::LaunchFailed, Why);
}

} // namespace

Context::Context(const GpuDriver &Api, int Ordinal)
    : Api(Api), Device(startedDevice(Api, Ordinal)) {
  const std::string Doing = fmt::format("open GPU {}", Ordinal);
  if (Api.Maker == Vendor::Amd) {
    Api.check(Api.SetDevice(Device), Doing);
    return;
  }
  // The primary context is the one that a user's own CUDA code shares.
  void *Retained = nullptr;
  Api.check(GpuDriver::whenReady(
                [&] { return Api.RetainContext(&Retained, Device); }),
            Doing);
  Primary = Handle(Retained,
                   [this](void *) { return this->Api.ReleaseContext(Device); });
  Api.check(Api.SetContext(Retained), Doing);
}

void Context::check(int Result, std::string_view Doing) const {
  if (Result == GpuDriver::Success)
    return;
  // Any call may report an earlier kernel's fault. Such an error is sticky, so
  // asking again tells it from the call's own, with no list of codes.
  finish();
  Api.check(Result, Doing);
}

void Context::finish(void *Stream) const {
  const int Fault = Api.Synchronize(Stream);
  if (Fault == GpuDriver::LaunchTimeout)
    throw VariantFailure(Status::Timeout,
                         "the watchdog of a GPU that drives a display ended "
                         "the launch: " +
                             Api.describe(Fault),
                         /*BreaksContext=*/true);
  if (Fault != GpuDriver::Success)
    throw VariantFailure(Status::Crashed, Api.describe(Fault));
}

void Context::checkVariant(int Result, std::string_view Doing) const {
  try {
    check(Result, Doing);
  } catch (const VariantFailure &) {
    throw;
  } catch (const Error &Cause) {
    refuse(Cause.what());
  }
}

Handle createEvent(const Context &Gpu) {
  void *Event = nullptr;
  Gpu.check(Gpu.Api.CreateEvent(&Event, 0), "create an event");
  return {Event, Gpu.Api.DestroyEvent};
}

GpuMemory::GpuMemory(const Context &Gpu, std::size_t Bytes, std::size_t Guard)
    : Gpu(Gpu), Size(Bytes + 2 * Guard), Guard(Guard) {
  const int Result = Gpu.Api.Allocate(&Start, Size);
  if (std::size_t Free = 0, Total = 0;
      Result == GpuDriver::OutOfMemory &&
      Gpu.Api.MemoryInfo(&Free, &Total) == GpuDriver::Success)
    fail("out of device memory: a buffer needs {} MiB, and {} of the GPU's {} "
         "MiB are free",
         ((Size - 1) >> 20) + 1, Free >> 20, Total >> 20);
  Gpu.check(Result, "allocate device memory");
}

GpuMemory::~GpuMemory() { Gpu.Api.Release(Start); }

void GpuMemory::write(std::size_t Offset, std::span<const std::byte> From) {
  if (!From.empty())
    Gpu.check(Gpu.Api.CopyToDevice(Start + Offset, From.data(), From.size()),
              "copy to the GPU");
}

void GpuMemory::read(std::size_t Offset, std::span<std::byte> To) {
  if (!To.empty())
    Gpu.check(Gpu.Api.CopyToHost(To.data(), Start + Offset, To.size()),
              "copy from the GPU");
}

void GpuMemory::copyFrom(const Memory &Other) {
  Gpu.check(Gpu.Api.CopyOnDevice(Start,
                                 static_cast<const GpuMemory &>(Other).Start,
                                 Size, nullptr),
            "copy on the GPU");
}

Module::Module(const Context &Gpu, const Binary &Code) : Gpu(Gpu), Code(Code) {
  void *Raw = nullptr;
  Gpu.checkVariant(Gpu.Api.LoadModule(&Raw, Code.Image.data()),
                   "load the compiled kernel");
  Loaded = Handle(Raw, Gpu.Api.UnloadModule);
  Gpu.checkVariant(Gpu.Api.FindFunction(&Function, Raw, Code.Names[0].c_str()),
                   "find the kernel in its module");
  Gpu.checkVariant(Gpu.Api.FunctionAttribute(
                       &MaxThreads, GpuDriver::FunctionMaxThreads, Function),
                   "read the kernel's limits");
  if (Gpu.Api.Maker == Vendor::Nvidia)
    allowLargeClusters();
}

void Module::allowLargeClusters() {
  int Blocks = 1;
  for (int Axis = 0; Axis < 3; ++Axis) {
    int Side = 0;
    // A driver from before clusters fails here.
    if (Gpu.Api.FunctionAttribute(&Side, GpuDriver::FunctionClusterWidth + Axis,
                                  Function) != GpuDriver::Success)
      return;
    Blocks *= std::max(Side, 1);
  }
  if (Blocks > MostPortableClusterBlocks)
    Gpu.checkVariant(Gpu.Api.SetFunctionAttribute(
                         Function, GpuDriver::FunctionAllowsLargeClusters, 1),
                     fmt::format("get clusters of {} blocks", Blocks));
}

void Module::setSymbol(const std::string &Name,
                       std::span<const std::byte> Bytes) {
  const auto Found = std::ranges::find(Code.Symbols, Name);
  if (Found == Code.Symbols.end())
    fail("the kernel was compiled without the symbol '{}'", Name);
  const std::string &Lowered = Code.Names[1 + (Found - Code.Symbols.begin())];
  DeviceAddress Address = 0;
  std::size_t Size = 0;
  const std::string Doing = fmt::format("set '{}'", Name);
  Gpu.checkVariant(
      Gpu.Api.FindVariable(&Address, &Size, Loaded.get(), Lowered.c_str()),
      Doing);
  if (Bytes.size() > Size)
    refuse(fmt::format("'{}' holds {} bytes, and is given {}", Name, Size,
                       Bytes.size()));
  if (!Bytes.empty())
    Gpu.check(Gpu.Api.CopyToDevice(Address, Bytes.data(), Bytes.size()), Doing);
}

void Module::prepare(const Geometry &Shape) {
  // Older HIP runs such a launch, with registers that the kernel does not have.
  const std::int64_t Threads = Shape.Block[0] * Shape.Block[1] * Shape.Block[2];
  if (Threads > MaxThreads)
    refuse(fmt::format("the block has {} threads, and the kernel's registers "
                       "or __launch_bounds__ allow {}",
                       Threads, MaxThreads));
  if (Code.Cooperative && !Gpu.Api.LaunchCooperative)
    refuse("a kernel that synchronises its grid needs ROCm 5.5 or later");
  // CUDA gives a block more than this only when asked.
  constexpr std::size_t Unasked = 48 << 10;
  if (Gpu.Api.SetFunctionAttribute && Shape.DynamicShared > AllowedShared &&
      Code.Usage.SharedBytes.value_or(Unasked) + Shape.DynamicShared >
          Unasked) {
    Gpu.checkVariant(Gpu.Api.SetFunctionAttribute(
                         Function, GpuDriver::FunctionMaxDynamicShared,
                         static_cast<int>(Shape.DynamicShared)),
                     fmt::format("get {} bytes of dynamic shared memory",
                                 Shape.DynamicShared));
    AllowedShared = Shape.DynamicShared;
  }
}

void Module::enqueue(const Geometry &Shape, std::span<void *> Parameters,
                     void *Stream) const {
  auto Call = [&](auto Launch, auto... Extra) {
    return Launch(Function, Shape.Grid[0], Shape.Grid[1], Shape.Grid[2],
                  Shape.Block[0], Shape.Block[1], Shape.Block[2],
                  Shape.DynamicShared, Stream, Parameters.data(), Extra...);
  };
  Gpu.checkVariant(Code.Cooperative ? Call(Gpu.Api.LaunchCooperative)
                                    : Call(Gpu.Api.Launch, nullptr),
                   "launch the kernel");
}

} // namespace pragmatune
