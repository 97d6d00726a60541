#ifndef PRAGMATUNE_RUNTIME_RUNNER_GUARDEDBUFFER_H
#define PRAGMATUNE_RUNTIME_RUNNER_GUARDEDBUFFER_H

#include "runtime/runner/DeviceSession.h"

namespace pragmatune {

/// Device memory that can be put back as it started, and shows stray writes.
class GuardedBuffer {
public:
  /// A block of the largest size that overruns by a few vectors each stays
  /// inside it.
  static constexpr std::size_t GuardBytes = 64 << 10;

  /// Contents has Shape.bytes(). An image needs no guards: a kernel reaches it
  /// only through calls that know its bounds.
  GuardedBuffer(DeviceSession &Session, ArgumentShape Shape,
                BufferContents Contents,
                std::optional<ImageFormat> Image = std::nullopt);

  /// Comes before the first launch that may write it.
  void allowWrites();
  bool isWritable() const { return IsWritable; }
  void restore();
  /// Writes zeros over the guards, or else what they began with.
  void varyGuards(bool Varied);

  /// Says what a launch did to Buffers that it must not, or else returns "".
  static std::string findDamage(std::span<GuardedBuffer *const> Buffers);
  /// Compares the start of the buffer, as the argument A, with Expected. That
  /// stays as it is until DeviceSession::forgetAnswers.
  Differences compare(const ArgumentShape &A,
                      std::span<const std::byte> Expected,
                      const Tolerance &Allowed) const;

  const ArgumentShape &shape() const { return Shape; }
  const std::optional<ImageFormat> &image() const { return Image; }
  const Memory &memory() const { return *Live; }
  /// Returns how much of the guard before it holds Argument::PrecedingFile.
  std::size_t precedingBytes() const { return PrecedingBytes; }
  const BufferContents &initial() const { return Initial; }
  /// Shows the contents as they are now.
  void inspect(const ByteReader &Look) const;
  Bytes read() const;

private:
  std::unique_ptr<Memory> allocate() const;
  void upload();
  void seal();
  bool isClearedByDevice() const;
  std::string findOverrun() const;
  std::string findWriteToInput();
  std::optional<std::size_t>
  findChange(std::size_t Offset, std::span<const std::byte> Original) const;

  DeviceSession *Session;
  ArgumentShape Shape;
  std::optional<ImageFormat> Image;
  BufferContents Initial;
  Bytes Before, After;
  std::size_t PrecedingBytes = 0;
  std::unique_ptr<Memory> Live;
  bool IsWritable = false;
  /// A copy of Live as it starts, unless uploading again is as quick.
  std::unique_ptr<Memory> Pristine;
  /// Where set, it has made Sealed of all that no launch may write.
  DeviceChecker *Checker;
  DeviceChecker::Seal Sealed;
  /// Of Initial, once the host has had to check that.
  std::string InitialDigest;
};

/// Returns the bytes that the buffers among Arguments take on the device, and
/// throws Error where they do not fit.
double checkFits(std::span<const ArgumentShape> Arguments,
                 const DeviceInfo &Info);

} // namespace pragmatune

#endif
