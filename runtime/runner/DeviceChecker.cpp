#include "runtime/runner/DeviceChecker.h"

#include "runtime/runner/CheckKernels.h"

#include <bit>
#include <limits>

namespace pragmatune {
namespace {

/// Every device takes blocks of this size.
constexpr std::size_t BlockThreads = 64;

/// Enough to keep a GPU's memory busy. Each has a checksum of 8 bytes.
std::size_t threadsFor(std::size_t Words) {
  constexpr std::size_t WordsEach = 64, MostBlocks = 2048;
  return BlockThreads *
         std::min(Words / WordsEach / BlockThreads + 1, MostBlocks);
}

std::size_t threadsFor(const DeviceChecker::Region &Covered) {
  return threadsFor((Covered.Size - (Covered.GapEnd - Covered.GapBegin)) / 8);
}

template <typename T> KernelArgument byValue(const T &Value) {
  return {.Bytes = std::as_bytes(std::span(&Value, 1))};
}

ScalarClass classOf(Scalar Kind) {
  switch (Kind) {
  case Scalar::Half:
    return ScalarClass::Half;
  case Scalar::BFloat16:
    return ScalarClass::BFloat16;
  case Scalar::Float:
    return ScalarClass::Float;
  case Scalar::Double:
    return ScalarClass::Double;
  default:
    return isSigned(Kind) ? ScalarClass::Signed : ScalarClass::Unsigned;
  }
}

/// Returns the bits of a bound that is a little tighter, by more than the
/// kernel's rounding can widen it.
template <typename Real, typename Bits> Bits tightened(double Bound) {
  using Limits = std::numeric_limits<Real>;
  const Real Near = std::min<double>(Bound, Limits::max());
  return std::bit_cast<Bits>(
      Near < 2 * Limits::min() ? Real(0) : Near * (1 - 8 * Limits::epsilon()));
}

std::uint64_t boundBits(Scalar Kind, double Bound) {
  return Kind == Scalar::Double ? tightened<double, std::uint64_t>(Bound)
                                : tightened<float, std::uint32_t>(Bound);
}

} // namespace

DeviceChecker::DeviceChecker(Device &Target, Language Dialect)
    : Target(Target), Checksum(Target.compile(checksumKernel(Dialect))),
      Comparing(Target.compile(comparingKernel(Dialect))),
      Verdict(Target.allocate(2 * sizeof Ticket, 0)) {
  const std::array<std::byte, 2 * sizeof Ticket> Zeros{}, Other{std::byte{1}};
  Verdict->write(0, Zeros);

  const std::unique_ptr<Memory> Probe = Target.allocate(Zeros.size(), 0);
  const ElementType Byte{"byte", 1, {{.Kind = Scalar::UInt8}}};
  Probe->write(0, Zeros);
  const Seal Sealed = seal(*Probe, {Zeros.size()});
  const bool Clears =
      isUnchanged(*Probe, Sealed) && matches(*Probe, Byte, Zeros, {});
  Probe->write(0, Other);
  if (!Clears || isUnchanged(*Probe, Sealed) ||
      matches(*Probe, Byte, Zeros, {}))
    fail("the device's own checks give wrong verdicts");
  forgetAnswers();
}

bool DeviceChecker::clears(Kernel &Code, std::size_t Threads,
                           std::vector<KernelArgument> Arguments) {
  ++Ticket;
  Arguments.insert(Arguments.begin(), {{Verdict.get()}, byValue(Ticket)});
  const Geometry Shape{
      .Grid = {static_cast<std::int64_t>(Threads / BlockThreads), 1, 1},
      .Block = {BlockThreads, 1, 1}};
  // This is not timed, so it needs no quiet device or cold cache.
  if (Target.queuesLaunches()) {
    Code.enqueue(Shape, Arguments);
    Target.finish();
  } else {
    Code.launch(Shape, Arguments);
  }
  std::array<std::uint32_t, 2> Words{};
  Verdict->read(0, std::as_writable_bytes(std::span(Words)));
  return Words[0] == Ticket && Words[1] != Ticket;
}

bool DeviceChecker::sum(const Memory &Data, const Seal &Sums, bool Stores) {
  const Region &Covered = Sums.Covered;
  const std::uint32_t StoresWord = Stores;
  return clears(*Checksum, threadsFor(Covered),
                {{.Buffer = &Data, .WithGuards = true},
                 byValue(Covered.Size),
                 byValue(Covered.GapBegin),
                 byValue(Covered.GapEnd),
                 {Sums.Sums.get()},
                 byValue(StoresWord)});
}

DeviceChecker::Seal DeviceChecker::seal(const Memory &Data,
                                        const Region &Covered) {
  Seal New{Covered,
           Target.allocate(threadsFor(Covered) * sizeof(std::uint64_t), 0)};
  sum(Data, New, /*Stores=*/true);
  return New;
}

bool DeviceChecker::isUnchanged(const Memory &Data, const Seal &Earlier) {
  return sum(Data, Earlier, /*Stores=*/false);
}

const Memory *DeviceChecker::copyOf(std::span<const std::byte> Answer) {
  const std::pair Key(Answer.data(), Answer.size());
  if (const auto Found = Answers.find(Key); Found != Answers.end())
    return Found->second.get();
  if (AnswerBytes + Answer.size() > MostAnswerBytes)
    return nullptr;
  try {
    std::unique_ptr<Memory> Copy = Target.allocate(Answer.size(), 0);
    Copy->write(0, Answer);
    AnswerBytes += Answer.size();
    return (Answers[Key] = std::move(Copy)).get();
  } catch (const Error &) {
    // Another process may hold the memory, which is no fault of the variant.
    return nullptr;
  }
}

bool DeviceChecker::matches(const Memory &Actual, const ElementType &Type,
                            std::span<const std::byte> Expected,
                            const Tolerance &Allowed) {
  const Memory *Answer = Expected.empty() ? nullptr : copyOf(Expected);
  if (!Answer)
    return Expected.empty();
  return std::ranges::all_of(
      seriesOf(Type, Expected.size()), [&](const Series &S) {
        const std::uint32_t Size = sizeOf(S.Kind);
        const ErrorBounds Within = boundsOf(S, Expected.data(), Allowed);
        // A GPU cannot load a scalar of a packed struct in one piece.
        if (S.Offset % Size != 0 || S.Stride % Size != 0 ||
            !(Within.Relative >= 0 && Within.Absolute >= 0))
          return false;
        std::uint64_t Poison = 0;
        storePoison(S.Kind, reinterpret_cast<std::byte *>(&Poison));
        return clears(*Comparing, threadsFor(S.Count),
                      {{Answer},
                       {&Actual},
                       byValue(S.Offset),
                       byValue(S.Stride),
                       byValue(S.Count),
                       byValue(S.PerElement),
                       byValue(Size),
                       byValue(classOf(S.Kind)),
                       byValue(Poison),
                       byValue(boundBits(S.Kind, Within.Relative)),
                       byValue(boundBits(S.Kind, Within.Absolute))});
      });
}

void DeviceChecker::limitAnswers(double Bytes) {
  MostAnswerBytes = Bytes;
  if (AnswerBytes > Bytes)
    forgetAnswers();
}

void DeviceChecker::forgetAnswers() {
  Answers.clear();
  AnswerBytes = 0;
}

} // namespace pragmatune
