#ifndef PRAGMATUNE_RUNTIME_RUNNER_GUARDEDBUFFER_H
#define PRAGMATUNE_RUNTIME_RUNNER_GUARDEDBUFFER_H

#include "runtime/backend/Backend.h"
#include "runtime/measure/Elements.h"
#include "runtime/measure/Shape.h"

namespace pragmatune {

/// Device memory that can be put back as it started, and shows stray writes.
class GuardedBuffer {
public:
  /// A block of the largest size that overruns by a few vectors each stays
  /// inside it.
  static constexpr std::size_t GuardBytes = 64 << 10;

  /// Contents has Shape.bytes(). An image needs no guards: a kernel reaches it
  /// only through calls that know its bounds.
  GuardedBuffer(Device &Target, ArgumentShape Shape, Bytes Contents,
                std::optional<ImageFormat> Image = std::nullopt);

  /// Comes before the first launch that may write it.
  void allowWrites();
  bool isWritable() const { return Pristine != nullptr; }
  void restore();
  /// Writes zeros over the guards, or else what they began with.
  void varyGuards(bool Varied);

  /// These say what a launch did that it must not, or else give "". Staging is
  /// working space.
  std::string findOverrun(Bytes &Staging) const;
  std::string findWriteToInput(Bytes &Staging) const;

  const ArgumentShape &shape() const { return Shape; }
  const std::optional<ImageFormat> &image() const { return Image; }
  const Memory &memory() const { return *Live; }
  /// Returns how much of the guard before it holds Argument::PrecedingFile.
  std::size_t precedingBytes() const { return PrecedingBytes; }
  std::span<const std::byte> initial() const { return Initial; }
  /// Gives the part of Staging that then has the contents.
  std::span<const std::byte> read(Bytes &Staging) const;

private:
  std::unique_ptr<Memory> allocate() const;
  std::optional<std::size_t> findChange(std::size_t Offset,
                                        std::span<const std::byte> Original,
                                        Bytes &Staging) const;

  Device *Target;
  ArgumentShape Shape;
  std::optional<ImageFormat> Image;
  Bytes Initial, Before, After;
  std::size_t PrecedingBytes = 0;
  std::unique_ptr<Memory> Live;
  /// A copy of Live as it starts, once writes are allowed.
  std::unique_ptr<Memory> Pristine;
};

/// Throws Error where the buffers among Arguments do not fit the device.
void checkFits(std::span<const ArgumentShape> Arguments,
               const DeviceInfo &Info);

} // namespace pragmatune

#endif
