// A back end is a handful of operations on a device. It is used only inside a
// worker process, so it may crash or hang, and knows nothing of searching.
//
// A failure that is the variant's own throws VariantFailure. Any other Error
// ends the run.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_BACKEND_H
#define PRAGMATUNE_RUNTIME_BACKEND_BACKEND_H

#include "runtime/measure/Energy.h"
#include "runtime/measure/Measurement.h"
#include "runtime/plan/Geometry.h"
#include "runtime/support/Error.h"

#include <pragmatune/Driver.h>
#include <pragmatune/Plan.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>

namespace pragmatune {

class VariantFailure : public Error {
public:
  VariantFailure(Status Outcome, const std::string &Message,
                 bool BreaksContext = false)
      : Error(Message), Outcome(Outcome),
        BreaksContext(BreaksContext || Outcome == Status::Crashed) {}
  Status Outcome;
  /// The worker has to be replaced.
  bool BreaksContext;
};

/// What the cpu device looks for while a kernel runs.
enum class Checks {
  None,
  /// Races, missing waits, shuffles from lanes that have left, and stray
  /// writes.
  Races,
  /// Also reads beside a buffer, and of shared memory that nothing wrote.
  All
};

struct DeviceOptions {
  /// `--compiler`. Empty leaves the choice to the back end.
  std::string Compiler;
  /// `--cache cold`: flush the device's cache before each timed launch.
  bool ColdCache = false;
  /// `--sanitize`.
  bool Sanitize = false;
  /// Unless it is None, variants are compiled so that they can be checked.
  Checks Level = Checks::None;
  /// For a driver that finishes compiling inside a launch: called with true
  /// when it starts to, and with false when the kernel starts. May be empty.
  std::function<void(bool)> OnLateCompile;
};

struct CompileJob {
  Language Dialect = Language::OpenCL;
  /// With no placeholders left, as in Entry.
  Source Code;
  /// See Launch::Entry.
  std::string Entry;
  /// The qualified names of the variables that Kernel::setSymbol will get.
  std::vector<std::string> Symbols;
  /// The plan says that this variant waits for its whole grid.
  bool SynchronizesGrid = false;
  /// It goes to DeviceInfo::ShippingCompiler.
  bool AsShipped = false;

  /// Returns whether the code may take a name with Part in it from a library.
  bool mayUse(std::string_view Part) const {
    const auto Has = [&](const std::string &Text) {
      return Text.find(Part) != std::string::npos;
    };
    return Code.LibraryNames.empty()
               ? Has(Code.Text)
               : std::ranges::any_of(Code.LibraryNames, Has);
  }
};

/// Gets bytes that are valid only during the call.
using ByteReader = std::function<void(std::span<const std::byte>)>;

/// One allocation. A kernel sees it without the guard bytes at either end;
/// offsets here count from the start of the first guard.
class Memory {
public:
  virtual ~Memory() = default;
  virtual void write(std::size_t Offset, std::span<const std::byte> From) = 0;
  virtual void read(std::size_t Offset, std::span<std::byte> To) = 0;
  /// Shows Size bytes to Look. Memory that is the host's is not copied for it.
  virtual void inspect(std::size_t Offset, std::size_t Size,
                       const ByteReader &Look) {
    const auto Copy = std::make_unique_for_overwrite<std::byte[]>(Size);
    if (Size > 0)
      read(Offset, {Copy.get(), Size});
    Look({Copy.get(), Size});
  }
  /// Copies all of an allocation of the same size on the same device.
  virtual void copyFrom(const Memory &Other) = 0;
  /// Returns the pointer that a kernel would get, to be stored in a struct.
  virtual std::uint64_t address() const {
    fail("on this device, a pointer has to be a parameter of its own");
  }
};

struct ImageFormat {
  /// A dimension that the image lacks is 0.
  std::array<std::size_t, 3> Size{};
  /// An integer of up to 32 bits, or Float; and 1, 2 or 4 of them to a pixel.
  Scalar Kind = Scalar::Float;
  std::size_t Channels = 1;
  Sampling Reads;

  /// The size with 1 for those dimensions.
  std::array<std::size_t, 3> extent() const {
    return {Size[0], Size[1] + !Size[1], Size[2] + !Size[2]};
  }
  bool operator==(const ImageFormat &) const = default;
};

/// A buffer or an image, or else a sampler, the bytes of a value, or a size of
/// local memory.
struct KernelArgument {
  const Memory *Buffer = nullptr;
  std::span<const std::byte> Bytes;
  std::size_t LocalBytes = 0;
  std::optional<Sampling> Sampler;
  /// The image is passed as one that the kernel may write.
  bool AsSurface = false;
  /// Buffers that the kernel reaches through pointers in its data. Any of a
  /// launch's arguments may list them.
  std::vector<const Memory *> Indirect;
  /// The kernel may read this many bytes before Buffer.
  std::size_t PrecedingBytes = 0;
  /// The kernel gets Buffer from the start of its first guard.
  bool WithGuards = false;
};

/// The bytes of a null pointer, which OpenCL takes for a buffer too.
inline constexpr std::array<std::byte, sizeof(void *)> NullPointer{};

/// Why a time should be taken again. Of several reasons, the last counts.
enum class Disturbance {
  None,
  /// The device may have waited for the host.
  Late,
  /// Its clock was lower than it usually is.
  Slow,
  /// It has not worked for long enough since it was idle.
  Idle,
  /// It has slowed down to protect itself, and needs a pause.
  Overheated
};

struct LaunchTime {
  double Milliseconds = 0;
  std::optional<double> ClockMhz;
  Disturbance Doubt = Disturbance::None;
};

/// Runs that are queued in a row, and timed together.
struct LaunchBatch {
  std::function<void()> Enqueue;
  /// Queues what comes before each run and is not timed. It may be empty.
  std::function<void()> Prepare;
  std::size_t Repeats = 1;
};

/// The bytes of a CUtensorMap.
using TensorMapBytes = std::array<std::byte, 128>;

/// A compiled kernel. On a GPU it takes no context until its first use, so that
/// workers that only compile hold no device memory.
class Kernel {
public:
  virtual ~Kernel() = default;
  /// Bytes from which Device::load makes this kernel in another process.
  /// Empty where compiling again is as quick.
  virtual std::string save() const = 0;
  virtual Resources resources() const = 0;
  /// The compiler's messages.
  virtual std::string log() const = 0;
  virtual void setSymbol(const std::string &Name,
                         std::span<const std::byte> Bytes) = 0;
  /// Runs the kernel once, waits, and gives its time on the device.
  virtual LaunchTime launch(const Geometry &Shape,
                            std::span<const KernelArgument> Arguments) = 0;
  /// Starts a run behind those before it, where Device::queuesLaunches.
  virtual void enqueue(const Geometry &, std::span<const KernelArgument>) {
    fail("this device cannot queue launches");
  }
};

/// Outlives its kernels and memory.
class Device {
public:
  virtual ~Device() = default;
  virtual std::unique_ptr<Kernel> compile(const CompileJob &Job) = 0;
  /// A kernel for each of Jobs, which differ only in text and entry; or none
  /// where compiling them together saves nothing. A failure may be any one's.
  virtual std::vector<std::unique_ptr<Kernel>>
  compileTogether(std::span<const CompileJob>) {
    return {};
  }
  /// Returns text that changes with the compilers behind compile, beyond what
  /// DeviceInfo::Driver says of them.
  virtual std::string compilerIdentity() const { return {}; }
  virtual std::unique_ptr<Kernel> load(const std::string &Saved) = 0;
  /// Sets what the next launches look for, if DeviceOptions::Level is not None.
  virtual void checkLaunches(Checks) {}
  /// Guard is a multiple of 4,096, and Bytes is not 0.
  virtual std::unique_ptr<Memory> allocate(std::size_t Bytes,
                                           std::size_t Guard) = 0;
  /// It has no guards, and is read and written whole.
  virtual std::unique_ptr<Memory> allocateImage(const ImageFormat &) {
    fail("this device has no textures or images");
  }
  /// Describes Data, which holds numbers of this Kind, to the device's copy
  /// engine. Layout has its strides.
  virtual TensorMapBytes encodeTensorMap(const Memory &, Scalar,
                                         const TensorLayout &) {
    fail("this device has no tensor maps");
  }
  /// Leaves the device's cache as a launch on these buffers would, after copies
  /// have gone through it. It does nothing under DeviceOptions::ColdCache.
  virtual void warmCache(std::span<const Memory *const>) {}
  /// Returns how many other processes compute on the device, as far as it
  /// tells.
  virtual std::size_t otherProcesses() { return 0; }

  /// Returns whether Kernel::enqueue and the functions below may be called.
  virtual bool queuesLaunches() const { return false; }
  /// Waits for what is queued.
  virtual void finish() {}
  /// Runs a batch, waits, and returns the mean time of its runs.
  virtual LaunchTime timeBatch(const LaunchBatch &) {
    fail("this device cannot queue launches");
  }
  /// Throws Error unless DeviceInfo::HasEnergyCounter.
  virtual EnergySensor energySensor() {
    fail("this device has no energy counter");
  }
};

struct Backend {
  /// What comes before the colon in a device's Id.
  std::string_view Name;
  /// Throws Error with the reason where there is no device.
  std::vector<DeviceInfo> (*Enumerate)();
  std::unique_ptr<Device> (*Open)(const DeviceInfo &, const DeviceOptions &);
};

/// Every back end, in order of preference.
std::span<const Backend> backends();
/// Returns the back end of a device, given its Id or the back end's name.
const Backend &backendOf(std::string_view DeviceId);

} // namespace pragmatune

#endif
