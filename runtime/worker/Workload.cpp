#include "runtime/worker/Workload.h"

#include "runtime/measure/Fill.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace pragmatune {

namespace {

/// A block of the largest size that overruns by a few vectors each stays inside
/// it.
constexpr std::size_t GuardBytes = 64 << 10;
/// A piece this large is still in the cache when it is compared.
constexpr std::size_t PieceBytes = 2 << 20;

std::string showBytes(double Count) {
  return Count >= 0x1p30 ? fmt::format("{:.1f} GiB", Count * 0x1p-30)
                         : fmt::format("{:.1f} MiB", Count * 0x1p-20);
}

} // namespace

void Workload::checkFits(const LaunchShape &Shape) const {
  double Total = 0;
  for (const ArgumentShape &A : Shape.Arguments) {
    if (A.Spec->How != Passing::Buffer)
      continue;
    if (Info.MaxBufferBytes > 0 &&
        std::cmp_greater(A.bytes() + 2 * GuardBytes, Info.MaxBufferBytes))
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

Workload::Slot Workload::makeSlot(const ArgumentShape &Shape) const {
  Slot New{Shape};
  if (Shape.Spec->How == Passing::Buffer) {
    const std::size_t Size = std::max<std::size_t>(Shape.bytes(), 1);
    New.Live = Target.allocate(Size, GuardBytes);
    if (Shape.Spec->Use != Role::In)
      New.Pristine = Target.allocate(Size, GuardBytes);
  }
  New.Initial = initialContents(Shape);
  if (!New.Live)
    return New;
  New.Before = guardContents(Shape, GuardBytes, true);
  New.After = guardContents(Shape, GuardBytes, false);
  Memory &Original = New.Pristine ? *New.Pristine : *New.Live;
  Original.write(0, New.Before);
  if (!New.Initial.empty())
    Original.write(GuardBytes, New.Initial);
  Original.write(GuardBytes + New.Initial.size(), New.After);
  if (New.Pristine)
    New.Live->copyFrom(Original);
  return New;
}

void Workload::prepare(const LaunchShape &Shape) {
  checkFits(Shape);
  Slots.resize(Shape.Arguments.size());
  Passed.clear();
  for (std::size_t I = 0; I < Slots.size(); ++I) {
    const ArgumentShape &Wanted = Shape.Arguments[I];
    Slot &S = Slots[I];
    if (S.Shape != Wanted) {
      // The old buffers go first, to make room.
      S = {};
      S = makeSlot(Wanted);
    }
    if (Wanted.Spec->How == Passing::Buffer)
      Passed.push_back({.Buffer = S.Live.get()});
    else if (Wanted.Spec->How == Passing::ByValue)
      Passed.push_back({.Bytes = S.Initial});
    else if (Wanted.Spec->How == Passing::Local)
      Passed.push_back(
          {.LocalBytes = std::max<std::size_t>(Wanted.bytes(), 1)});
  }
}

void Workload::setSymbols(Kernel &Code, const CompileJob &Job) const {
  for (const Slot &S : Slots)
    if (S.Shape.Spec->How == Passing::Symbol &&
        std::ranges::count(Job.Symbols, S.Shape.Spec->Name))
      Code.setSymbol(S.Shape.Spec->Name, S.Initial);
}

void Workload::restore(bool WriteOnlyToo) {
  for (const Slot &S : Slots)
    if (S.Pristine && (WriteOnlyToo || S.Shape.Spec->Use != Role::Out))
      S.Live->copyFrom(*S.Pristine);
}

std::optional<std::size_t>
Workload::findChange(const Slot &S, std::size_t Offset,
                     std::span<const std::byte> Original) {
  Staging.resize(std::max(Staging.size(), PieceBytes));
  for (std::size_t Done = 0; Done < Original.size(); Done += PieceBytes) {
    const std::span Piece(Staging.data(),
                          std::min(PieceBytes, Original.size() - Done));
    S.Live->read(Offset + Done, Piece);
    if (std::memcmp(Piece.data(), &Original[Done], Piece.size()) != 0)
      return Done + (std::ranges::mismatch(Piece, Original.subspan(Done)).in1 -
                     Piece.begin());
  }
  return std::nullopt;
}

std::string Workload::findDamage() {
  for (const Slot &S : Slots) {
    if (!S.Live)
      continue;
    const std::string &Name = S.Shape.Spec->Name;
    const std::size_t Size = S.Shape.Type->Size;
    if (const auto At = findChange(S, GuardBytes + S.Initial.size(), S.After))
      return fmt::format("it writes past the end of '{}', at {}[{}]; the "
                         "buffer has {} elements",
                         Name, Name, S.Shape.Count + *At / Size, S.Shape.Count);
    if (const auto At = findChange(S, 0, S.Before))
      return fmt::format("it writes before the start of '{}', at {}[-{}]", Name,
                         Name, (GuardBytes - *At + Size - 1) / Size);
  }
  for (const Slot &S : Slots)
    if (S.Live && !S.Pristine)
      if (const auto At = findChange(S, GuardBytes, S.Initial))
        return fmt::format("it writes to the input '{0}', at {0}[{1}]",
                           S.Shape.Spec->Name, *At / S.Shape.Type->Size);
  return {};
}

std::span<const std::byte> Workload::read(std::size_t Argument) {
  const Slot &S = Slots[Argument];
  Staging.resize(std::max(Staging.size(), S.Initial.size()));
  const std::span Contents(Staging.data(), S.Initial.size());
  if (!Contents.empty())
    S.Live->read(GuardBytes, Contents);
  return Contents;
}

} // namespace pragmatune
