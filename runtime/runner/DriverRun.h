// One call of a driver function. It checks what the function asks for against
// the kernels' signatures, and leaves launching and comparing to its hooks.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_DRIVERRUN_H
#define PRAGMATUNE_RUNTIME_RUNNER_DRIVERRUN_H

#include "runtime/runner/DriverValues.h"
#include "runtime/runner/LaunchTrace.h"
#include "runtime/runner/Protocol.h"

#include <pragmatune/Driver.h>

namespace pragmatune {

class DriverRun final : private Driver {
public:
  /// A kernel that the function may launch.
  struct Callable {
    const Launch &Spec;
    const LaunchShape &Shape;
  };
  /// A buffer that the function asks to have compared.
  struct Output {
    std::size_t BufferId;
    /// The last kernel that could write it.
    const Launch &Writer;
    const GuardedBuffer &Data;
    /// Empty where the default configuration gives the answer.
    std::function<std::span<const std::byte>()> Answer;
  };
  struct Hooks {
    std::function<void(const TracedLaunch &)> OnLaunch;
    std::function<void(const Output &)> OnCompare;
    /// Gets values that the host has worked out, and what they should be.
    std::function<void(const ArgumentShape &, std::span<const std::byte> Wanted,
                       std::span<const std::byte> Actual)>
        OnExpect;
  };

  DriverRun(DeviceSession &Session, Bindings Names,
            std::vector<Callable> Kernels, DriverBuffers &Kept,
            Hooks Callbacks);

  /// Throws VariantFailure for whatever goes wrong inside Function.
  LaunchTrace call(void (*Function)(Driver &));
  /// What the launches did to memory that they must not write, or else "".
  std::string findDamage();

private:
  /// A buffer goes to the device once a kernel's parameter gives it a type.
  struct HostBuffer {
    HostObjects Layout;
    /// Absent where the function gives none, and the buffer is poisoned.
    std::optional<Bytes> Contents;
    bool OnDevice = false;
    /// The function has taken its address.
    bool IsExposed = false;
    std::optional<std::size_t> Writer;
    std::optional<ImageFormat> Image;
  };

  std::int64_t integerValue(std::string_view Name) override;
  double realValue(std::string_view Name) override;
  std::size_t addBuffer(const Objects &Contents) override;
  std::size_t addImage(const Objects &Contents,
                       const std::vector<std::size_t> &Size,
                       const Sampling &Reads) override;
  std::string path(std::string_view Name) override;
  void runKernel(std::string_view Name,
                 const std::vector<Passed> &Arguments) override;
  void *addressOf(std::size_t Id) override;
  void expectEqual(const Objects &Actual, const Objects &Wanted) override;
  void readBuffer(std::size_t Id, void *To) override;
  void compareBuffer(std::size_t Id,
                     const std::function<Objects()> &Answer) override;

  const Value &named(std::string_view Name) const;
  std::size_t findKernel(std::string_view Name) const;
  TracedLaunch makeLaunch(std::size_t Index,
                          const std::vector<Passed> &Arguments);
  static HostObjects describe(const Objects &Given);
  GuardedBuffer &bind(std::size_t Id, const ArgumentShape &Wanted);
  GuardedBuffer &bindImage(std::size_t Id, const ArgumentShape &Wanted);
  KernelArgument bindTensorMap(const Passed &Given, const ArgumentShape &Wanted,
                               TracedLaunch &For);
  void upload(std::size_t Id, ArgumentShape Shape);
  HostBuffer &hostBuffer(std::size_t Id);
  /// Runs Action and records its failure, since the function might catch that.
  void recordingFailure(const std::function<void()> &Action);

  DeviceSession &Session;
  const Assignment &Work = Session.work();
  Bindings Names;
  std::vector<Callable> Kernels;
  DriverBuffers &Kept;
  Hooks Callbacks;
  std::vector<HostBuffer> Buffers;
  LaunchTrace Trace;
  std::exception_ptr Failure;
};

} // namespace pragmatune

#endif
