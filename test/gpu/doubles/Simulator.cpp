#include "Simulator.h"

#include "Emulation.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <elf.h>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>
#include <vector>

namespace simulator {
namespace {

enum : int {
  InvalidValue = 1,
  OutOfMemory = 2,
  InvalidDevice = 101,
  InvalidImage = 200,
  NotFound = 500,
  NotReady = 600,
  IllegalAddress = 700,
  LaunchTimeout = 702,
  InvalidClusterSize = 912
};

constexpr double EmptyKernelMs = 0.002, EventMs = 0.003, HostDelayMs = 0.05;

struct Kernel {
  std::string Name;
  EmulatedKernel *Code = nullptr;
  unsigned AllowedShared = 0;
  bool AllowsLargeClusters = false;
};

struct Image {
  std::string Bytes;
  std::map<std::string, Kernel> Kernels;
  EmulatedKernel Code;
  std::vector<const char *> Variables;
};

struct Stamp {
  double Time = 0;
  long Batch = -1;
};

bool Initialized = false, HasContext = false;
/// A fault is pending until the host waits, and sticky after that.
int Pending = 0, Sticky = 0;
bool Hanging = false, Spinning = false;
double Now = 0;
/// How many times the host has waited.
long Batch = 0;
/// The size of each allocation and variable, by its address.
std::map<const char *, std::size_t> Allocations;
std::map<void *, std::pair<Triple, std::size_t>> Arrays;
std::atomic<double> Joules = 0;
std::recursive_mutex Lock;

const char *text(const std::string &Name) {
  return std::getenv(("DOUBLE_" + Name).c_str());
}

bool hasSymbol(const Image &Module, const char *Name) {
  return Module.Bytes.find(std::string(1, '\0') + Name + '\0') !=
         std::string::npos;
}

template <typename Type> Type valueOf(void *Parameter) {
  Type Value;
  std::memcpy(static_cast<void *>(&Value), Parameter, sizeof Value);
  return Value;
}

/// The back end's own kernel is about time, so it is not run.
void runHelper(void **Parameters) {
  const auto Cycles = valueOf<long long>(Parameters[0]);
  Now += EmptyKernelMs + 1e-3 * Cycles / setting("MHZ", 1500);
  const long Period = setting("LATE", 0);
  Spinning |= Cycles > 0 && (Period == 0 || Batch % Period != 0);
  if (const auto Count = valueOf<std::size_t>(Parameters[2])) {
    requireAllocated(valueOf<void *>(Parameters[1]), 16 * Count);
    note("reads " + std::to_string(16 * Count) + " bytes");
  }
}

pragmatune::Extent extentOf(Triple Sides) {
  pragmatune::Extent Result;
  std::ranges::copy(Sides, Result.begin());
  return Result;
}

} // namespace

long setting(const std::string &Name, long Default) {
  return text(Name) ? std::stol(text(Name)) : Default;
}

void require(bool Holds, const char *Rule) {
  if (Holds)
    return;
  std::cerr << "the driver's double found this rule broken: " << Rule << "\n";
  std::abort();
}

int global(const char *Call, const std::function<int()> &Body) {
  const std::scoped_lock Held(Lock);
  if (const char *Log = text("LOG"))
    std::ofstream(Log, std::ios::app) << Call << "\n";
  const std::string Prefix = std::string(Call) + ":";
  static bool HasFailed = false;
  if (const char *Fail = text("FAIL");
      Fail && std::string_view(Fail).starts_with(Prefix) &&
      !(text("ONCE") && std::exchange(HasFailed, true)))
    return std::stoi(Fail + Prefix.size());
  return Body();
}

int inContext(const char *Call, const std::function<int()> &Body) {
  require(HasContext, "a context is current");
  return global(Call, [&] { return Sticky ? Sticky : Body(); });
}

int initialize() {
  Initialized = true;
  return 0;
}

int countDevices(int *Count) {
  require(Initialized, "the driver is initialised first");
  *Count = 1;
  return 0;
}

int findDevice(int *Device, int Ordinal) {
  require(Initialized, "the driver is initialised first");
  *Device = Ordinal;
  return Ordinal == 0 ? 0 : InvalidDevice;
}

int copyText(char *To, int Size, const char *Text) {
  std::strncpy(To, Text, Size);
  return 0;
}

int openContext() {
  HasContext = true;
  Pending = Sticky = 0;
  Allocations.clear();
  return 0;
}

int keepContext() { return HasContext && !Sticky ? 0 : openContext(); }

int closeContext() {
  require(Sticky || Allocations.empty(), "memory is freed before its context");
  HasContext = false;
  return 0;
}

int outsideCapture(const void *Stream, const std::function<int()> &Body) {
  require(!isCapturing(Stream), "a stream that captures gets only launches");
  return Body();
}

int exchangeCaptureMode(int *Mode) {
  thread_local int Current = 0;
  std::swap(*Mode, Current);
  return 0;
}

int memoryInfo(std::size_t *Free, std::size_t *Total) {
  *Free = *Total = setting("MEMORY", 256) << 20;
  for (const auto &[Address, Bytes] : Allocations)
    *Free -= Bytes;
  return 0;
}

int allocate(void **Address, std::size_t Size) {
  std::size_t Free = 0, Total = 0;
  memoryInfo(&Free, &Total);
  if (Size == 0 || Size > Free)
    return Size == 0 ? InvalidValue : OutOfMemory;
  *Address = mmap(nullptr, Size, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Allocations[static_cast<char *>(*Address)] = Size;
  return 0;
}

int release(void *Address) {
  const auto Freed = Allocations.extract(static_cast<char *>(Address));
  require(!Freed.empty(), "what is freed was allocated");
  return munmap(Address, Freed.mapped());
}

void requireAllocated(const void *Address, std::size_t Size) {
  const char *Start = static_cast<const char *>(Address);
  auto After = Allocations.upper_bound(Start);
  require(After != Allocations.begin(), "an address is the device's");
  const auto [First, Bytes] = *std::prev(After);
  require(Start + Size <= First + Bytes,
          "an access stays inside its allocation");
}

void note(const std::string &Text) {
  global(("(" + Text + ")").c_str(), [] { return 0; });
}

int copy(void *To, bool ToDevice, const void *From, bool FromDevice,
         std::size_t Size) {
  if (ToDevice)
    requireAllocated(To, Size);
  if (FromDevice)
    requireAllocated(From, Size);
  std::memcpy(To, From, Size);
  if (const char *Fetched = text("FETCHED"); Fetched && !ToDevice)
    std::ofstream(Fetched, std::ios::app) << Size << "\n";
  Joules += ToDevice && FromDevice ? 0.02 : 0;
  return 0;
}

int createArray(void **Array, Triple Size, std::size_t PixelBytes) {
  require(Size[0] && (Size[1] || !Size[2]), "only the last dimensions are 0");
  Size = {Size[0], Size[1] + !Size[1], Size[2] + !Size[2]};
  const int Status = allocate(Array, Size[0] * Size[1] * Size[2] * PixelBytes);
  Arrays[*Array] = {Size, PixelBytes};
  return Status;
}

int createObject(void **Object, void *Array, const std::string &Settings) {
  require(Arrays.contains(Array), "a resource is an array");
  const auto [Size, Each] = Arrays.at(Array);
  *Object = new EmulatedImage{Array,
                              Size[0],
                              Size[1],
                              Each,
                              Settings.find("normalized") != std::string::npos,
                              Settings.find("fraction") != std::string::npos};
  note(Settings);
  return 0;
}

int destroyObject(void *Object) {
  delete static_cast<EmulatedImage *>(Object);
  return 0;
}

std::size_t pixelBytes(void *Array) { return Arrays.at(Array).second; }

int copyArray(void *ToArray, void *ToHost, void *FromArray,
              const void *FromHost, Triple Pixels) {
  require(!ToArray != !ToHost && !FromArray != !FromHost,
          "an end is of one kind");
  const auto [Size, Each] = Arrays.at(ToArray ? ToArray : FromArray);
  require(Pixels == Size, "a copy has its array's extent");
  return copy(ToArray ? ToArray : ToHost, ToArray,
              FromArray ? FromArray : FromHost, FromArray,
              Size[0] * Size[1] * Size[2] * Each);
}

int loadModule(void **Module, const void *Bytes, int ElfMachine) {
  Elf64_Ehdr Header;
  std::memcpy(&Header, Bytes, sizeof Header);
  if (std::memcmp(Bytes, ELFMAG, SELFMAG) != 0 ||
      Header.e_machine != ElfMachine)
    return InvalidImage;
  const std::string_view Whole(
      static_cast<const char *>(Bytes),
      std::max(Header.e_shoff + Header.e_shnum * sizeof(Elf64_Shdr),
               Header.e_phoff + Header.e_phnum * sizeof(Elf64_Phdr)));
  *Module = new Image{
      std::string(Whole), {}, {Whole, ElfMachine == EM_CUDA ? 32U : 64U}};
  return 0;
}

int unloadModule(void *Module) {
  const std::unique_ptr<Image> Owned(static_cast<Image *>(Module));
  for (const char *Variable : Owned->Variables)
    Allocations.erase(Variable);
  return 0;
}

int findFunction(void **Function, void *Module, const char *Name) {
  auto &Loaded = *static_cast<Image *>(Module);
  *Function = &(Loaded.Kernels[Name] = {Name, &Loaded.Code});
  if (!hasSymbol(Loaded, Name))
    return NotFound;
  // Compiling must not count against a launch's timeout.
  if (!text("SKIP") && std::string_view(Name) != "pragmatune_helper")
    Loaded.Code.loaded();
  return 0;
}

int findVariable(void **Address, std::size_t *Size, void *Module,
                 const char *Name) {
  auto &Loaded = *static_cast<Image *>(Module);
  const std::span<std::byte> Found = Loaded.Code.variable(Name);
  if (!hasSymbol(Loaded, Name) || Found.empty())
    return NotFound;
  *Address = Found.data();
  Allocations[Loaded.Variables.emplace_back(static_cast<char *>(*Address))] =
      *Size = Found.size();
  return 0;
}

int allowShared(void *Function, int Bytes) {
  static_cast<Kernel *>(Function)->AllowedShared = Bytes;
  return 0;
}

int allowLargeClusters(void *Function) {
  static_cast<Kernel *>(Function)->AllowsLargeClusters = true;
  return 0;
}

int launch(void *Function, Triple Grid, Triple Block, unsigned Shared,
           unsigned UnaskedShared, void **Parameters) {
  const Kernel &Entry = *static_cast<Kernel *>(Function);
  const long Threads = Block[0] * Block[1] * Block[2];
  if (Grid[0] * Grid[1] * Grid[2] == 0 || Threads == 0 ||
      Shared > std::max(UnaskedShared, Entry.AllowedShared))
    return InvalidValue;
  if (setting("CLUSTER", 1) > 8 && !Entry.AllowsLargeClusters)
    return InvalidClusterSize;
  // An idle device waits for the host.
  Now += Spinning ? 0 : HostDelayMs;
  if (Entry.Name == "pragmatune_helper") {
    runHelper(Parameters);
    return 0;
  }
  // The scene is set for variants, and not for the kernels that check them.
  if (Entry.Name.starts_with("pragmatune_c")) {
    if (!Pending &&
        !Entry.Code->run({extentOf(Grid), extentOf(Block)}, Parameters))
      Pending = IllegalAddress;
    return 0;
  }
  const char *Wedge = text("WEDGE");
  if (Threads == setting("CRASH", 0) || (Wedge && access(Wedge, F_OK) == 0)) {
    Pending = IllegalAddress;
    if (Wedge)
      std::ofstream(Wedge) << "wedged\n";
  }
  if (Threads == setting("WATCHDOG", 0))
    Pending = LaunchTimeout;
  Hanging = Threads == setting("HANG", 0);
  const double Ms = 1e-6 * setting("KERNEL_NS", 100'000) *
                    (1 + 0.01 * std::abs(Threads - 128));
  Now += Ms * 1500 / setting("MHZ", 1500);
  Joules += 1e-3 * Ms * Threads * Threads / 128;
  if (!Pending && !text("SKIP") &&
      !Entry.Code->run({extentOf(Grid), extentOf(Block), 3, Shared},
                       Parameters))
    Pending = IllegalAddress;
  return 0;
}

int synchronize() {
  while (Hanging)
    pause();
  Spinning = false;
  ++Batch;
  return Sticky = Pending;
}

int createEvent(void **Event) {
  *Event = new Stamp;
  return 0;
}

int destroyEvent(void *Event) {
  delete static_cast<Stamp *>(Event);
  return 0;
}

int recordEvent(void *Event) {
  Now += EventMs;
  const double Tick = 1e-6 * setting("TICK_NS", 0);
  *static_cast<Stamp *>(Event) = {
      Tick > 0 ? std::floor(Now / Tick) * Tick : Now, Batch};
  return 0;
}

int queryEvent(void *Event) {
  return static_cast<Stamp *>(Event)->Batch == Batch && Spinning ? NotReady : 0;
}

int elapsedTime(float *Milliseconds, void *Start, void *Stop) {
  const Stamp &From = *static_cast<Stamp *>(Start);
  const Stamp &To = *static_cast<Stamp *>(Stop);
  require(From.Batch >= 0 && To.Batch >= 0, "both events are recorded");
  *Milliseconds = To.Time - From.Time;
  return To.Batch == Batch ? NotReady : 0;
}

} // namespace simulator

/// How the double of a sensor finds what the driver's has used.
extern "C" double simulatedJoules() { return simulator::Joules; }
