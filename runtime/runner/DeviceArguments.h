#ifndef PRAGMATUNE_RUNTIME_RUNNER_DEVICEARGUMENTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_DEVICEARGUMENTS_H

#include "runtime/runner/GuardedBuffer.h"

namespace pragmatune {

/// The arguments of one launch, on the device. They stay there from one variant
/// to the next unless their shape changes.
class DeviceArguments {
public:
  DeviceArguments(Device &Target, const DeviceInfo &Info)
      : Target(Target), Info(Info) {}

  /// Throws Error where the arguments cannot be made or do not fit.
  void prepare(const LaunchShape &Shape);
  /// Sets those of the symbols that Job names.
  void setSymbols(Kernel &Code, const CompileJob &Job) const;
  /// Puts back what a launch may have changed. Write-only buffers matter only
  /// to a check.
  void restore(bool WriteOnlyToo);
  std::span<const KernelArgument> arguments() const { return Passed; }

  /// What a launch did to memory that it must not write, or else "".
  std::string findDamage();
  /// A buffer as it is now. It is valid until the next call.
  std::span<const std::byte> read(std::size_t Argument);

private:
  struct Slot {
    ArgumentShape Shape;
    /// Empty where there is a Buffer.
    Bytes Value;
    std::optional<GuardedBuffer> Buffer;
  };

  Slot makeSlot(const ArgumentShape &Shape) const;

  Device &Target;
  const DeviceInfo &Info;
  std::vector<Slot> Slots;
  std::vector<KernelArgument> Passed;
  Bytes Staging;
};

} // namespace pragmatune

#endif
