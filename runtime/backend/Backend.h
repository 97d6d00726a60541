// A back end is a handful of operations on a device. It is used only inside a
// worker process, so it may crash or hang, and knows nothing of searching.
//
// A failure that is the variant's own throws VariantFailure. Any other Error
// ends the run.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_BACKEND_H
#define PRAGMATUNE_RUNTIME_BACKEND_BACKEND_H

#include "runtime/measure/Measurement.h"
#include "runtime/plan/Geometry.h"
#include "runtime/support/Error.h"

#include <pragmatune/Driver.h>
#include <pragmatune/Plan.h>

#include <functional>
#include <memory>
#include <span>

namespace pragmatune {

class VariantFailure : public Error {
public:
  /// After Status::Crashed the worker is replaced.
  VariantFailure(Status Outcome, const std::string &Message)
      : Error(Message), Outcome(Outcome) {}
  Status Outcome;
};

struct DeviceOptions {
  /// `--compiler`. Empty leaves the choice to the back end.
  std::string Compiler;
  /// `--cache cold`: flush the device's cache before each timed launch.
  bool ColdCache = false;
  /// `--sanitize`.
  bool Sanitize = false;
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
};

/// One allocation. A kernel sees it without the guard bytes at either end;
/// offsets here count from the start of the first guard.
class Memory {
public:
  virtual ~Memory() = default;
  virtual void write(std::size_t Offset, std::span<const std::byte> From) = 0;
  virtual void read(std::size_t Offset, std::span<std::byte> To) = 0;
  /// Copies all of an allocation of the same size on the same device.
  virtual void copyFrom(const Memory &Other) = 0;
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
};

struct LaunchTime {
  double Milliseconds = 0;
  std::optional<double> ClockMhz;
  /// The device was slowed for heat or power, so the time should be retaken.
  bool Throttled = false;
};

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
  /// Starts a run behind those before it. Only for a device that has an energy
  /// counter, as are Device::finish and Device::joules.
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
  /// Guard is a multiple of 4,096, and Bytes is not 0.
  virtual std::unique_ptr<Memory> allocate(std::size_t Bytes,
                                           std::size_t Guard) = 0;
  /// It has no guards, and is read and written whole.
  virtual std::unique_ptr<Memory> allocateImage(const ImageFormat &) {
    fail("this device has no textures or images");
  }
  /// Waits for what is queued.
  virtual void finish() {}
  /// An EnergyCounter.
  virtual double joules() { fail("this device has no energy counter"); }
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
