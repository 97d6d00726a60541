#include "runtime/runner/GuardedBuffer.h"

#include "runtime/measure/Fill.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace pragmatune {

namespace {

std::string digestOf(std::span<const std::byte> Data) {
  return digest({reinterpret_cast<const char *>(Data.data()), Data.size()});
}

std::string showBytes(double Count) {
  return Count >= 0x1p30 ? fmt::format("{:.1f} GiB", Count * 0x1p-30)
                         : fmt::format("{:.1f} MiB", Count * 0x1p-20);
}

} // namespace

double checkFits(std::span<const ArgumentShape> Arguments,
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
  return Total;
}

GuardedBuffer::GuardedBuffer(DeviceSession &Session, ArgumentShape Given,
                             BufferContents Contents,
                             std::optional<ImageFormat> Image)
    : Session(&Session), Shape(std::move(Given)), Image(Image),
      Initial(std::move(Contents)),
      Before(guardContents(Shape, GuardBytes, true)),
      After(guardContents(Shape, GuardBytes, false)), Live(allocate()),
      Checker(Image ? nullptr : Session.checker()) {
  if (Image) {
    Initial.inspect(
        [&](std::span<const std::byte> Pixels) { Live->write(0, Pixels); });
    return;
  }
  if (const std::string &File = Shape.Spec->PrecedingFile; !File.empty()) {
    const std::string Bytes = readFile(File);
    PrecedingBytes = std::min(Bytes.size(), GuardBytes);
    std::ranges::copy(std::as_bytes(std::span(Bytes)).last(PrecedingBytes),
                      Before.end() - PrecedingBytes);
  }
  upload();
  seal();
}

std::unique_ptr<Memory> GuardedBuffer::allocate() const {
  Device &Target = Session->device();
  if (Image)
    return Target.allocateImage(*Image);
  return Target.allocate(std::max<std::size_t>(Initial.size(), 1), GuardBytes);
}

void GuardedBuffer::upload() {
  std::size_t Done = 0;
  const auto Append = [&](std::span<const std::byte> Piece) {
    Live->write(Done, Piece);
    Done += Piece.size();
  };
  Append(Before);
  Initial.forEachPiece(Append);
  Append(After);
}

void GuardedBuffer::seal() {
  if (Checker)
    Sealed =
        Checker->seal(*Live, {Initial.size() + 2 * GuardBytes, GuardBytes,
                              GuardBytes + (IsWritable ? Initial.size() : 0)});
}

void GuardedBuffer::allowWrites() {
  if (IsWritable)
    return;
  // A new seal must not cover what a driver's earlier launch has done.
  if (!isClearedByDevice())
    Checker = nullptr;
  IsWritable = true;
  seal();
  if (Initial.repeats() && Session->work().Target.IsCpu)
    return;
  Pristine = allocate();
  Pristine->copyFrom(*Live);
}

void GuardedBuffer::restore() {
  if (Pristine)
    Live->copyFrom(*Pristine);
  else if (IsWritable)
    upload();
}

void GuardedBuffer::varyGuards(bool Varied) {
  const Bytes Zeros(GuardBytes);
  if (PrecedingBytes < GuardBytes)
    Live->write(
        0,
        std::span(Varied ? Zeros : Before).first(GuardBytes - PrecedingBytes));
  Live->write(GuardBytes + Initial.size(), Varied ? Zeros : After);
}

bool GuardedBuffer::isClearedByDevice() const {
  return Checker && Checker->isUnchanged(*Live, Sealed);
}

std::optional<std::size_t>
GuardedBuffer::findChange(std::size_t Offset,
                          std::span<const std::byte> Original) const {
  std::optional<std::size_t> At;
  Live->inspect(Offset, Original.size(), [&](std::span<const std::byte> Now) {
    if (!Now.empty() &&
        std::memcmp(Now.data(), Original.data(), Now.size()) != 0)
      At = std::ranges::mismatch(Now, Original).in1 - Now.begin();
  });
  return At;
}

std::string GuardedBuffer::findOverrun() const {
  const std::string &Name = Shape.Spec->Name;
  const std::size_t Size = Shape.Type->Size;
  if (const auto At = findChange(GuardBytes + Initial.size(), After))
    return fmt::format("it writes past the end of '{}', at {}[{}]; the "
                       "buffer has {} elements",
                       Name, Name, Shape.Count + *At / Size, Shape.Count);
  if (const auto At = findChange(0, Before))
    return fmt::format("it writes before the start of '{}', at {}[-{}]", Name,
                       Name, (GuardBytes - *At + Size - 1) / Size);
  return {};
}

std::string GuardedBuffer::findWriteToInput() {
  if (IsWritable)
    return {};
  // A digest halves the reading, and Initial need not stay mapped.
  if (InitialDigest.empty())
    Initial.inspect([&](std::span<const std::byte> Data) {
      InitialDigest = digestOf(Data);
    });
  std::string Damage;
  inspect([&](std::span<const std::byte> Now) {
    if (digestOf(Now) != InitialDigest)
      Initial.inspect([&](std::span<const std::byte> Original) {
        Damage = fmt::format(
            "it writes to the input '{0}', at {0}[{1}]", Shape.Spec->Name,
            (std::ranges::mismatch(Now, Original).in1 - Now.begin()) /
                Shape.Type->Size);
      });
  });
  return Damage;
}

std::string GuardedBuffer::findDamage(std::span<GuardedBuffer *const> Buffers) {
  std::vector<GuardedBuffer *> Doubtful;
  std::ranges::copy_if(Buffers, std::back_inserter(Doubtful),
                       [](const GuardedBuffer *Each) {
                         return !Each->Image && !Each->isClearedByDevice();
                       });
  for (const GuardedBuffer *Each : Doubtful)
    if (std::string Damage = Each->findOverrun(); !Damage.empty())
      return Damage;
  for (GuardedBuffer *Each : Doubtful)
    if (std::string Damage = Each->findWriteToInput(); !Damage.empty())
      return Damage;
  return {};
}

Differences GuardedBuffer::compare(const ArgumentShape &A,
                                   std::span<const std::byte> Expected,
                                   const Tolerance &Allowed) const {
  Expected =
      Expected.first(std::min({Expected.size(), A.bytes(), Initial.size()}));
  Differences Found;
  if (DeviceChecker *OnDevice = Image ? nullptr : Session->checker();
      !OnDevice || !OnDevice->matches(*Live, *A.Type, Expected, Allowed))
    inspect([&](std::span<const std::byte> Actual) {
      Found = findDifferences(A.Spec->Name, *A.Type, Expected, Actual, Allowed);
    });
  return Found;
}

void GuardedBuffer::inspect(const ByteReader &Look) const {
  Live->inspect(Image ? 0 : GuardBytes, Initial.size(), Look);
}

Bytes GuardedBuffer::read() const {
  Bytes Contents(Initial.size());
  if (!Contents.empty())
    Live->read(Image ? 0 : GuardBytes, Contents);
  return Contents;
}

} // namespace pragmatune
