#include "runtime/backend/cpu/CpuBackend.h"

#include "runtime/backend/cpu/Compiler.h"
#include "runtime/backend/cpu/Grid.h"
#include "runtime/support/Process.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <chrono>
#include <cstring>

namespace pragmatune {
namespace {

constexpr Extent MaxGrid = {0x7fffffff, 65535, 65535};

std::size_t roundUp(std::size_t Size, std::size_t Step) {
  return (Size + Step - 1) / Step * Step;
}

/// Has forbidden pages on both sides, so that an access beyond the guard bytes
/// is likely to crash and not to spoil another buffer.
class CpuMemory final : public Memory {
public:
  CpuMemory(std::size_t Bytes, std::size_t Guard)
      : Pages(roundUp(Bytes + 2 * Guard, Mapping::Page) + 2 * Moat),
        All(Pages.data() + Moat, Bytes + 2 * Guard), Guard(Guard) {
    Pages.forbid(0, Moat);
    Pages.forbid(Pages.size() - Moat, Moat);
  }

  void write(std::size_t Offset, std::span<const std::byte> From) override {
    std::ranges::copy(From, All.data() + Offset);
  }
  void read(std::size_t Offset, std::span<std::byte> To) override {
    std::ranges::copy(All.subspan(Offset, To.size()), To.data());
  }
  void inspect(std::size_t Offset, std::size_t Size,
               const ByteReader &Look) override {
    Look(All.subspan(Offset, Size));
  }
  void copyFrom(const Memory &Other) override {
    write(0, static_cast<const CpuMemory &>(Other).All);
  }

  std::uint64_t address() const override {
    return reinterpret_cast<std::uintptr_t>(visible().data());
  }

  std::span<std::byte> visible(bool WithGuards = false) const {
    return WithGuards ? All : All.subspan(Guard, All.size() - 2 * Guard);
  }

private:
  static constexpr std::size_t Moat = 256 * Mapping::Page;

  Mapping Pages;
  std::span<std::byte> All;
  std::size_t Guard;
};

/// Storage for arguments, aligned for any type that a kernel takes.
struct alignas(128) ArgumentSlot {
  std::array<std::byte, 128> Bytes;
};

template <typename... Ts>
[[noreturn]] void failLaunch(fmt::format_string<Ts...> Format, Ts &&...Args) {
  throw VariantFailure(Status::LaunchFailed,
                       fmt::format(Format, std::forward<Ts>(Args)...));
}

class CpuDevice final : public Device {
public:
  CpuDevice(const DeviceInfo &Info, const DeviceOptions &Options)
      : Info(Info), Target{static_cast<unsigned>(Info.WarpSize), Info.Driver,
                           Options.Level != Checks::None, Options.Sanitize},
        Level(Options.Level), Cores(Info.ComputeUnits) {
    // It stands in for a GPU, whose branches it should take.
    if (Info.Architecture.starts_with("sm_"))
      Target.CudaArchitecture = 10 * std::stoi(Info.Architecture.substr(3));
  }

  void checkLaunches(Checks New) override { Level = New; }
  std::unique_ptr<Kernel> compile(const CompileJob &Job) override;
  std::string compilerIdentity() const override {
    return environmentVariable("CXX");
  }
  std::unique_ptr<Kernel> load(const std::string &Saved) override;
  std::unique_ptr<Memory> allocate(std::size_t Bytes,
                                   std::size_t Guard) override {
    if (Bytes > static_cast<std::size_t>(Info.MaxBufferBytes))
      fail("out of memory: a buffer of {} bytes does not fit in the {} that "
           "this machine has",
           Bytes, Info.MemoryBytes);
    return std::make_unique<CpuMemory>(Bytes, Guard);
  }

  DeviceInfo Info;
  CpuTarget Target;
  Checks Level;
  GridRunner Cores;
};

class CpuKernel final : public Kernel {
public:
  CpuKernel(CpuDevice &Owner, CpuBinary Binary)
      : Owner(Owner), Module(std::move(Binary.Image)),
        Log(std::move(Binary.Log)) {}

  std::string save() const override { return Module.image(); }
  Resources resources() const override {
    return {.SharedBytes = Module.staticSharedBytes()};
  }
  std::string log() const override { return Log; }
  void setSymbol(const std::string &Name,
                 std::span<const std::byte> Bytes) override;
  LaunchTime launch(const Geometry &Shape,
                    std::span<const KernelArgument> Arguments) override;

private:
  void checkLimits(const Geometry &Shape) const;
  void checkArguments(std::span<const KernelArgument> Arguments) const;

  CpuDevice &Owner;
  CpuModule Module;
  std::string Log;
};

std::unique_ptr<Kernel> CpuDevice::compile(const CompileJob &Job) {
  if (Job.Dialect == Language::OpenCL)
    fail("the cpu device runs CUDA and HIP; OpenCL needs a device opencl:N");
  return std::make_unique<CpuKernel>(*this, compileForCpu(Job, Target));
}

std::unique_ptr<Kernel> CpuDevice::load(const std::string &Saved) {
  return std::make_unique<CpuKernel>(*this, CpuBinary{Saved});
}

void CpuKernel::setSymbol(const std::string &Name,
                          std::span<const std::byte> Bytes) {
  const CpuSymbol *Symbol = Module.exports().Symbols;
  while (Symbol->Name && Symbol->Name != Name)
    ++Symbol;
  if (!Symbol->Name)
    failLaunch("the variant has no variable '{}'", Name);
  if (Bytes.size() > Symbol->Size)
    failLaunch("'{}' has {} bytes, and cannot hold {}", Name, Symbol->Size,
               Bytes.size());
  std::ranges::copy(
      Bytes, static_cast<std::byte *>(const_cast<void *>(Symbol->Address)));
}

void CpuKernel::checkLimits(const Geometry &Shape) const {
  const DeviceInfo &Info = Owner.Info;
  for (unsigned Axis = 0; Axis < 3; ++Axis) {
    if (Shape.Block[Axis] < 1 || Shape.Block[Axis] > Info.MaxBlock[Axis])
      failLaunch("a block's {} must be from 1 to {}, and is {}", "xyz"[Axis],
                 Info.MaxBlock[Axis], Shape.Block[Axis]);
    if (Shape.Grid[Axis] < 1 || Shape.Grid[Axis] > MaxGrid[Axis])
      failLaunch("a grid's {} must be from 1 to {}, and is {}", "xyz"[Axis],
                 MaxGrid[Axis], Shape.Grid[Axis]);
  }
  std::int64_t Threads = Shape.Block[0] * Shape.Block[1] * Shape.Block[2];
  if (Threads > Info.MaxThreadsPerBlock)
    failLaunch("a block has {} threads, and the limit is {}", Threads,
               Info.MaxThreadsPerBlock);

  std::size_t Static = Module.staticSharedBytes();
  if (Static > Module.exports().MaxStaticShared)
    failLaunch(
        "a block has {} bytes of static shared memory, and the limit is {}",
        Static, Module.exports().MaxStaticShared);
  if (Shape.DynamicShared > Info.SharedMemoryPerBlock - Static)
    failLaunch("a block has {} bytes of shared memory, and the limit is {}",
               Static + Shape.DynamicShared, Info.SharedMemoryPerBlock);
}

void CpuKernel::checkArguments(
    std::span<const KernelArgument> Arguments) const {
  const unsigned long *Sizes = Module.exports().ParameterSizes;
  std::size_t Count = 0;
  while (Sizes[Count])
    ++Count;
  if (Count != Arguments.size())
    failLaunch("the kernel takes {}, and was given {}",
               plural(Count, "argument"), Arguments.size());
  for (std::size_t I = 0; I < Count; ++I) {
    std::size_t Size =
        Arguments[I].Buffer ? sizeof(void *) : Arguments[I].Bytes.size();
    if (Size != Sizes[I])
      failLaunch("argument {} has {} bytes, and the kernel takes {}", I + 1,
                 Size, Sizes[I]);
  }
}

/// Copies the arguments into the storage returned, and tells Launch of them.
std::vector<std::vector<ArgumentSlot>>
bindArguments(std::span<const KernelArgument> Arguments, CpuLaunch &Launch) {
  std::vector<std::vector<ArgumentSlot>> Storage;
  for (const KernelArgument &Argument : Arguments) {
    std::span<const std::byte> Bytes = Argument.Bytes;
    std::byte *Pointer = nullptr;
    if (Argument.Buffer) {
      auto Buffer = static_cast<const CpuMemory *>(Argument.Buffer)
                        ->visible(Argument.WithGuards);
      Pointer = Buffer.data();
      Bytes = std::as_bytes(std::span(&Pointer, 1));
      Launch.Memory.push_back({Pointer - Argument.PrecedingBytes,
                               Buffer.size() + Argument.PrecedingBytes,
                               fmt::format("the global buffer in argument {}",
                                           Storage.size() + 1)});
    }
    for (const Memory *Each : Argument.Indirect) {
      const auto Buffer = static_cast<const CpuMemory *>(Each)->visible();
      Launch.Memory.push_back(
          {Buffer.data(), Buffer.size(), "a global buffer inside a struct"});
    }
    std::byte *Copy =
        Storage.emplace_back(Bytes.size() / sizeof(ArgumentSlot) + 1)[0]
            .Bytes.data();
    std::memcpy(Copy, Bytes.data(), Bytes.size());
    Launch.Arguments.push_back(Copy);
    Launch.Memory.push_back({Copy, Bytes.size()});
  }
  Launch.Memory.push_back(
      {reinterpret_cast<std::byte *>(Launch.Arguments.data()),
       Launch.Arguments.size() * sizeof(void *)});
  return Storage;
}

LaunchTime CpuKernel::launch(const Geometry &Shape,
                             std::span<const KernelArgument> Arguments) {
  checkLimits(Shape);
  checkArguments(Arguments);
  CpuLaunch Launch{Module, Shape, Owner.Target.Lanes, Owner.Level};
  auto Storage = bindArguments(Arguments, Launch);

  auto Start = std::chrono::steady_clock::now();
  Owner.Cores.run(Launch);
  std::chrono::duration<double, std::milli> Elapsed =
      std::chrono::steady_clock::now() - Start;
  return {Elapsed.count()};
}

std::vector<DeviceInfo> enumerate() {
  std::int64_t Memory = physicalMemory();
  DeviceInfo Narrow{.Id = "cpu",
                    .Name = "cpu",
                    .Driver = describeHostCompiler(),
                    .Languages = {Language::CUDA, Language::HIP},
                    .IsCpu = true,
                    .WarpSize = 32,
                    .ComputeUnits = static_cast<std::int64_t>(usableCores()),
                    .MaxThreadsPerBlock = CpuMaxThreads,
                    .SharedMemoryPerBlock = CpuMaxShared,
                    .MaxBlock = {1024, 1024, 64},
                    .MemoryBytes = Memory,
                    .MaxBufferBytes = Memory};
  // The limits of AMD's cards that have 64 lanes.
  DeviceInfo Wide = Narrow;
  Wide.Id = Wide.Name = "cpu:64";
  Wide.Driver += ", 64 lanes";
  Wide.WarpSize = 64;
  Wide.SharedMemoryPerBlock = 64 * 1024;
  Wide.MaxBlock = {1024, 1024, 1024};
  return {Narrow, Wide};
}

std::unique_ptr<Device> open(const DeviceInfo &Info,
                             const DeviceOptions &Options) {
  return std::make_unique<CpuDevice>(Info, Options);
}

} // namespace

Backend cpuBackend() { return {"cpu", enumerate, open}; }

} // namespace pragmatune
