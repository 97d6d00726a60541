#include "runtime/runner/GuardedBuffer.h"

#include "runtime/measure/Fill.h"
#include "runtime/support/Files.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace pragmatune {

namespace {

/// A piece this large is still in the cache when it is compared.
constexpr std::size_t PieceBytes = 2 << 20;

std::string showBytes(double Count) {
  return Count >= 0x1p30 ? fmt::format("{:.1f} GiB", Count * 0x1p-30)
                         : fmt::format("{:.1f} MiB", Count * 0x1p-20);
}

} // namespace

void checkFits(std::span<const ArgumentShape> Arguments,
               const DeviceInfo &Info) {
  double Total = 0;
  for (const ArgumentShape &A : Arguments) {
    if (A.Spec->How != Passing::Buffer)
      continue;
    if (Info.MaxBufferBytes > 0 &&
        std::cmp_greater(A.bytes() + 2 * GuardedBuffer::GuardBytes,
                         Info.MaxBufferBytes))
      fail("'{}' takes {}, and the device's memory holds no buffer larger than "
           "{}; choose a smaller problem",
           A.Spec->Name, showBytes(A.bytes()), showBytes(Info.MaxBufferBytes));
    Total += A.bytes() * (A.Spec->Use == Role::In ? 1.0 : 2.0);
  }
  if (Info.MemoryBytes > 0 && Total > Info.MemoryBytes)
    fail("the buffers, with a copy of each that is written, take {}, and the "
         "device has {} of memory; choose a smaller problem",
         showBytes(Total), showBytes(Info.MemoryBytes));
}

GuardedBuffer::GuardedBuffer(Device &Target, ArgumentShape Given,
                             Bytes Contents, std::optional<ImageFormat> Image)
    : Target(&Target), Shape(std::move(Given)), Image(Image),
      Initial(std::move(Contents)),
      Before(guardContents(Shape, GuardBytes, true)),
      After(guardContents(Shape, GuardBytes, false)), Live(allocate()) {
  if (Image) {
    Live->write(0, Initial);
    return;
  }
  if (const std::string &File = Shape.Spec->PrecedingFile; !File.empty()) {
    const std::string Bytes = readFile(File);
    PrecedingBytes = std::min(Bytes.size(), GuardBytes);
    std::ranges::copy(std::as_bytes(std::span(Bytes)).last(PrecedingBytes),
                      Before.end() - PrecedingBytes);
  }
  Live->write(0, Before);
  if (!Initial.empty())
    Live->write(GuardBytes, Initial);
  Live->write(GuardBytes + Initial.size(), After);
}

std::unique_ptr<Memory> GuardedBuffer::allocate() const {
  if (Image)
    return Target->allocateImage(*Image);
  return Target->allocate(std::max<std::size_t>(Initial.size(), 1), GuardBytes);
}

void GuardedBuffer::allowWrites() {
  if (Pristine)
    return;
  Pristine = allocate();
  Pristine->copyFrom(*Live);
}

void GuardedBuffer::restore() {
  if (Pristine)
    Live->copyFrom(*Pristine);
}

void GuardedBuffer::varyGuards(bool Varied) {
  const Bytes Zeros(GuardBytes);
  if (PrecedingBytes < GuardBytes)
    Live->write(
        0,
        std::span(Varied ? Zeros : Before).first(GuardBytes - PrecedingBytes));
  Live->write(GuardBytes + Initial.size(), Varied ? Zeros : After);
}

std::optional<std::size_t>
GuardedBuffer::findChange(std::size_t Offset,
                          std::span<const std::byte> Original,
                          Bytes &Staging) const {
  Staging.resize(std::max(Staging.size(), PieceBytes));
  for (std::size_t Done = 0; Done < Original.size(); Done += PieceBytes) {
    const std::span Piece(Staging.data(),
                          std::min(PieceBytes, Original.size() - Done));
    Live->read(Offset + Done, Piece);
    if (std::memcmp(Piece.data(), &Original[Done], Piece.size()) != 0)
      return Done + (std::ranges::mismatch(Piece, Original.subspan(Done)).in1 -
                     Piece.begin());
  }
  return std::nullopt;
}

std::string GuardedBuffer::findOverrun(Bytes &Staging) const {
  if (Image)
    return {};
  const std::string &Name = Shape.Spec->Name;
  const std::size_t Size = Shape.Type->Size;
  if (const auto At = findChange(GuardBytes + Initial.size(), After, Staging))
    return fmt::format("it writes past the end of '{}', at {}[{}]; the "
                       "buffer has {} elements",
                       Name, Name, Shape.Count + *At / Size, Shape.Count);
  if (const auto At = findChange(0, Before, Staging))
    return fmt::format("it writes before the start of '{}', at {}[-{}]", Name,
                       Name, (GuardBytes - *At + Size - 1) / Size);
  return {};
}

std::string GuardedBuffer::findWriteToInput(Bytes &Staging) const {
  const auto At = Pristine || Image ? std::nullopt
                                    : findChange(GuardBytes, Initial, Staging);
  return At ? fmt::format("it writes to the input '{0}', at {0}[{1}]",
                          Shape.Spec->Name, *At / Shape.Type->Size)
            : "";
}

std::span<const std::byte> GuardedBuffer::read(Bytes &Staging) const {
  Staging.resize(std::max(Staging.size(), Initial.size()));
  const std::span Contents(Staging.data(), Initial.size());
  if (!Contents.empty())
    Live->read(Image ? 0 : GuardBytes, Contents);
  return Contents;
}

} // namespace pragmatune
