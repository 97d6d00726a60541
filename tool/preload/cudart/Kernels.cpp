// Registers a program's kernels and variables, and runs the kernels. `record`
// compiles each from its source at its first launch.

#include "runtime/backend/cpu/Grid.h"
#include "runtime/support/Process.h"
#include "tool/preload/Channel.h"
#include "tool/preload/cudart/Runtime.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstring>
#include <map>

namespace pragmatune {
namespace {

struct Variable {
  void *Binary;
  /// It has no scopes.
  std::string Name;
  std::span<std::byte> Storage;
  /// Only a compiled kernel knows the initial value of the other bytes.
  std::vector<bool> IsSet;
};

struct RegisteredKernel {
  void *Binary;
  std::string Symbol;
  std::unique_ptr<CpuModule> Module;
  /// Each kernel has its own copy of a variable, which a launch brings up to
  /// date.
  std::vector<std::pair<Variable *, std::byte *>> Copies;
};

struct Program {
  std::recursive_mutex Lock;
  std::map<const void *, RegisteredKernel> Kernels;
  std::map<const void *, Variable> Variables;
  GridRunner Cores{usableCores()};
  std::atomic<double> CompileMilliseconds = 0;
};

Program &program() {
  static auto *const Only = new Program;
  return *Only;
}

struct alignas(256) Storage {
  std::array<std::byte, 256> Bytes;
};

void addVariable(void *Binary, const void *Stub, const char *Symbol,
                 std::size_t Size) {
  const std::span Bytes(
      (new Storage[Size / sizeof(Storage) + 1]())->Bytes.data(), Size);
  const std::scoped_lock Held(program().Lock);
  program().Variables[Stub] = {Binary, nameInSource(Symbol), Bytes,
                               std::vector<bool>(Size)};
}

void linkVariable(RegisteredKernel &Kernel, const CpuSymbol &Symbol) {
  const std::string_view Name = Symbol.Name;
  Variable *Found = nullptr;
  for (auto &[Stub, Each] : program().Variables)
    if (Each.Name == Name.substr(Name.rfind(':') + 1) &&
        Each.Storage.size() == Symbol.Size &&
        (!Found || Each.Binary == Kernel.Binary))
      Found = &Each;
  if (!Found)
    return;
  auto *Copy = static_cast<std::byte *>(const_cast<void *>(Symbol.Address));
  for (std::size_t I = 0; I < Symbol.Size; ++I)
    if (!Found->IsSet[I])
      Found->Storage[I] = Copy[I];
  Found->IsSet.assign(Symbol.Size, true);
  Kernel.Copies.emplace_back(Found, Copy);
}

RegisteredKernel &load(const void *Stub) {
  const auto Found = program().Kernels.find(Stub);
  if (Found == program().Kernels.end())
    refuse("the program launches a kernel that nvcc did not register");
  RegisteredKernel &Kernel = Found->second;
  if (Kernel.Module)
    return Kernel;
  if (Kernel.Symbol.starts_with("_ZN3cub") ||
      Kernel.Symbol.starts_with("_ZN6thrust"))
    refuse("the cpu device lacks the device-wide algorithms of CUB and Thrust");
  const double Start = deviceMilliseconds();
  const nlohmann::json Reply =
      askRecord({{"request", "compile"}, {"symbol", Kernel.Symbol}});
  if (!Reply.contains("image"))
    refuse(Reply.value("error", "'record' has ended"));
  try {
    Kernel.Module =
        std::make_unique<CpuModule>(Reply["image"].get<std::string>());
  } catch (const Error &Failure) {
    refuse(Failure.what());
  }
  for (const CpuSymbol *Each = Kernel.Module->exports().Symbols; Each->Name;
       ++Each)
    linkVariable(Kernel, *Each);
  program().CompileMilliseconds += deviceMilliseconds() - Start;
  return Kernel;
}

bool isValid(const LaunchConfig &Config) {
  const auto [X, Y, Z] = Config.Block;
  const std::uint64_t Threads = std::uint64_t{X} * Y * Z;
  return Threads > 0 && std::max(X, Y) <= CpuMaxThreads && Z <= 64 &&
         Threads <= CpuMaxThreads && Config.Grid.X - 1 < 0x7fffffff &&
         Config.Grid.Y - 1 < 65535 && Config.Grid.Z - 1 < 65535;
}

int launch(const void *Stub, const LaunchConfig &Config, void **Parameters) {
  if (!isValid(Config))
    return setError(InvalidConfiguration);
  const std::scoped_lock Held(program().Lock);
  const RegisteredKernel &Kernel = load(Stub);
  if (Config.Shared + Kernel.Module->staticSharedBytes() > CpuMaxShared)
    return setError(InvalidValue);
  CpuLaunch Launch{*Kernel.Module,
                   {{Config.Grid.X, Config.Grid.Y, Config.Grid.Z},
                    {Config.Block.X, Config.Block.Y, Config.Block.Z},
                    3,
                    Config.Shared}};
  Launch.AllowsBypassing = true;
  std::vector<std::vector<Storage>> Arguments;
  for (const unsigned long *Size = Kernel.Module->exports().ParameterSizes;
       *Size; ++Size)
    Launch.Arguments.push_back(
        std::memcpy(Arguments.emplace_back(*Size / sizeof(Storage) + 1).data(),
                    *Parameters++, *Size));

  std::vector<std::vector<std::byte>> Before;
  for (const auto &[Original, Copy] : Kernel.Copies) {
    std::ranges::copy(Original->Storage, Copy);
    Before.emplace_back(Original->Storage.begin(), Original->Storage.end());
  }
  try {
    program().Cores.run(Launch);
  } catch (const Error &Fault) {
    refuse(Fault.what());
  }
  // The kernel may also have written the original, through a pointer.
  for (std::size_t I = 0; I < Before.size(); ++I)
    if (const auto &[Original, Copy] = Kernel.Copies[I];
        !std::equal(Before[I].begin(), Before[I].end(), Copy))
      std::copy_n(Copy, Before[I].size(), Original->Storage.data());
  return Success;
}

/// A launch's arguments may hold launches.
thread_local std::vector<LaunchConfig> Configurations;

} // namespace

double deviceMilliseconds() {
  const std::chrono::duration<double, std::milli> Now =
      std::chrono::steady_clock::now().time_since_epoch();
  return Now.count() - program().CompileMilliseconds;
}

std::span<std::byte> variableOf(const void *Stub, std::size_t Offset,
                                std::size_t Written) {
  const std::scoped_lock Held(program().Lock);
  const auto Found = program().Variables.find(Stub);
  if (Found == program().Variables.end() ||
      Offset + Written > Found->second.Storage.size())
    return {};
  std::fill_n(Found->second.IsSet.begin() + Offset, Written, true);
  return Found->second.Storage;
}

// The names are those of CUDA.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)

PRAGMATUNE_EXPORT void *__cudaRegisterFatBinary(void *Binary) { return Binary; }
PRAGMATUNE_EXPORT void __cudaRegisterFatBinaryEnd() {}
PRAGMATUNE_EXPORT void __cudaUnregisterFatBinary() {}
PRAGMATUNE_EXPORT char __cudaInitModule() { return 1; }

PRAGMATUNE_EXPORT void __cudaRegisterFunction(void *Binary, const void *Stub,
                                              char *, const char *Symbol) {
  const std::scoped_lock Held(program().Lock);
  program().Kernels[Stub] = {Binary, Symbol};
}

PRAGMATUNE_EXPORT void __cudaRegisterVar(void *Binary, void *Stub, char *,
                                         const char *Symbol, int,
                                         std::size_t Size) {
  addVariable(Binary, Stub, Symbol, Size);
}

PRAGMATUNE_EXPORT unsigned __cudaPushCallConfiguration(Dim3 Grid, Dim3 Block,
                                                       std::size_t Shared,
                                                       void *Stream) {
  Configurations.push_back({Grid, Block, Shared, Stream});
  return Success;
}

PRAGMATUNE_EXPORT int __cudaPopCallConfiguration(Dim3 *Grid, Dim3 *Block,
                                                 std::size_t *Shared,
                                                 void **Stream) {
  const LaunchConfig Last = Configurations.back();
  Configurations.pop_back();
  *Grid = Last.Grid;
  *Block = Last.Block;
  *Shared = Last.Shared;
  *Stream = Last.Stream;
  return Success;
}

PRAGMATUNE_EXPORT int __cudaGetKernel(const void **Handle, const void *Stub) {
  *Handle = Stub;
  return Success;
}

#define LAUNCHER(Name)                                                         \
  PRAGMATUNE_EXPORT_BOTH(Name, _ptsz, const void *Stub, Dim3 Grid, Dim3 Block, \
                         void **Parameters, std::size_t Shared) {              \
    return launch(Stub, {Grid, Block, Shared}, Parameters);                    \
  }
LAUNCHER(__cudaLaunchKernel)
LAUNCHER(cudaLaunchKernel)
LAUNCHER(cudaLaunchCooperativeKernel)

PRAGMATUNE_EXPORT_BOTH(cudaLaunchKernelExC, _ptsz, const LaunchConfig *Config,
                       const void *Stub, void **Parameters) {
  return launch(Stub, *Config, Parameters);
}

PRAGMATUNE_EXPORT int cudaFuncGetAttributes(void *Into, const void *Stub) {
  const std::scoped_lock Held(program().Lock);
  const struct {
    std::size_t Shared, Constant = 0, Local = 0;
    int Threads = CpuMaxThreads, Registers = 32, Ptx = 80, Binary = 80,
        CacheMode = 0, MostDynamicShared = 48 << 10;
  } Attributes{load(Stub).Module->staticSharedBytes()};
  std::memcpy(Into, &Attributes, sizeof Attributes);
  return Success;
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

} // namespace pragmatune
