// The arguments of one launch, on the device. They stay there from one variant
// to the next unless their shape changes.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_DEVICEARGUMENTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_DEVICEARGUMENTS_H

#include "runtime/runner/ArgumentContents.h"
#include "runtime/runner/DeviceSession.h"
#include "runtime/runner/GuardedBuffer.h"

namespace pragmatune {

class DeviceArguments {
public:
  explicit DeviceArguments(DeviceSession &Session) : Session(Session) {}

  /// Throws VariantFailure where the arguments cannot be made or do not fit.
  void allocate(const LaunchShape &Shape, const Config &Values);
  /// Allocates V's arguments, and sets its `__constant__` symbols.
  void prepare(const CompiledVariant &V);
  /// Puts back what a launch may have changed. Write-only buffers matter only
  /// to a check.
  void restore(bool WriteOnlyToo);
  std::span<const KernelArgument> arguments() const { return Passed; }
  /// Returns what the kernel gets for the argument at Index.
  KernelArgument passed(std::size_t Index) const;
  /// Gives the buffers other guard bytes, or else those that they began with.
  void varyGuards(bool Varied);

  /// Says what a launch did to memory that it must not write, or else returns
  /// "". After such damage the arguments have to be allocated again.
  std::string findDamage();
  /// Returns the buffer that an argument points to. It may be longer.
  const GuardedBuffer &buffer(std::size_t Argument) const {
    return *Slots[Slots[Argument].Owner].Buffer;
  }

private:
  struct Slot {
    /// This argument, and then the later ones that are the same buffer.
    std::vector<ArgumentShape> Users;
    /// The argument whose slot has the buffer.
    std::size_t Owner = 0;
    /// Empty where there is a buffer.
    Bytes Value;
    InnerValues Inner;
    std::optional<GuardedBuffer> Buffer;
  };

  void fill(Slot &S) const;

  DeviceSession &Session;
  std::vector<Slot> Slots;
  std::vector<KernelArgument> Passed;
};

} // namespace pragmatune

#endif
