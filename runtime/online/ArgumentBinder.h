#ifndef PRAGMATUNE_RUNTIME_ONLINE_ARGUMENTBINDER_H
#define PRAGMATUNE_RUNTIME_ONLINE_ARGUMENTBINDER_H

// From the arguments of an application's call to those of a launch.

#include "runtime/backend/Attachment.h"
#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"

#include <pragmatune/Online.h>

namespace pragmatune {

/// One call. It points into the caller's arguments.
struct Call {
  /// In the order of Plan::Sizes.
  std::vector<std::int64_t> Sizes;
  /// One for each of the launch's. A Variant gives those that the call does
  /// not.
  std::vector<RawArgument> Arguments;
  /// The sizes, and then the pairs of arguments that are one buffer, which is
  /// written. A variant that is right for separate buffers may be wrong for
  /// those.
  std::vector<std::int64_t> Key;
  /// Room for numbers that were converted.
  std::vector<std::int64_t> Cells;

  RawBuffer buffer(std::size_t Index) const;
};

/// One configuration at one size.
struct Variant {
  Config Values;
  LaunchShape Shape;
  /// For each argument, its value where that follows a tunable.
  std::vector<Bytes> Own;
  std::shared_ptr<LoadedKernel> Code;

  /// Fills in those values, and the sizes of local memory.
  void complete(std::span<RawArgument> Arguments) const;
};

class ArgumentBinder {
public:
  using Passed = OnlineKernel::Passed;

  /// P has one launch, and outlives this.
  ArgumentBinder(const Plan &P, const DeviceInfo &Target);

  /// Throws Error where Given does not fit the kernel.
  void read(std::span<const Passed> Given, Call &Into) const;

  Problem problemOf(const Call &Made) const;
  /// As in " (x is y)", or else "".
  std::string aliasesOf(const Call &Made) const;
  /// Whether a buffer that is written shares a part of another, and not its
  /// start.
  bool overlaps(const Call &Made, const LaunchShape &Shape) const;

  /// Whether the grid has no block at this size, as for an empty array.
  bool isEmpty(const Problem &Size) const;

  /// Without its Code. Throws VariantFailure where it needs other buffers or
  /// values than the default configuration, for which the application made
  /// them.
  Variant variant(const Config &Values, const Problem &Size) const;

  /// Part of an argument that counts or the geometry were worked out from.
  struct Fixed {
    std::size_t Argument;
    Lane Where;
    Bytes Value;
  };
  static std::vector<Fixed> fixedParts(const Variant &Default);

  /// Throws Error where the call has other values.
  void checkFixed(const Call &Made, std::span<const Fixed> Parts) const;

private:
  struct Slot {
    std::string Name;
    /// Among the launch's arguments, and among the sizes.
    std::optional<std::size_t> Argument, Size;
    bool IsBuffer = false;
    ElementType Type;
    /// Of a single number.
    std::optional<Scalar> Kind;
  };

  bool isOwn(const Argument &A) const;
  const void *convert(const Slot &S, const Passed &Given,
                      std::int64_t &Cell) const;

  const Plan &P;
  Config Defaults;
  Bindings Device;
  /// One for each argument of a call.
  std::vector<Slot> Slots;
  /// Each argument that is inside another, with that one.
  std::vector<std::pair<std::size_t, std::size_t>> Members;
  /// The buffers, two by two, where either is written.
  std::vector<std::pair<std::size_t, std::size_t>> Pairs;
};

} // namespace pragmatune

#endif
