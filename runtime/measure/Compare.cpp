#include "runtime/measure/Compare.h"

#include "runtime/plan/Formula.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>

namespace pragmatune {

namespace {

/// Leaves room for sums taken in another order, and none for a missing term.
/// The 16-bit types have so few digits that this means a few units in the last
/// place, which suits a sum that is kept in a float and rounded once.
double defaultTolerance(Scalar Kind) {
  switch (Kind) {
  case Scalar::Half:
    return 1.5e-3;
  case Scalar::BFloat16:
    return 1e-2;
  case Scalar::Float:
    return 1e-4;
  case Scalar::Double:
    return 1e-10;
  default:
    return 0;
  }
}

/// The poison of a narrow integer is an ordinary number too, so it counts only
/// in a run of four bytes.
bool isUnwritten(Scalar Kind, std::span<const std::byte> Data,
                 std::size_t Offset) {
  constexpr std::size_t Word = 4;
  if (isReal(Kind) || sizeOf(Kind) >= Word)
    return isPoison(Kind, &Data[Offset]);
  for (std::size_t Start = Offset - std::min(Offset, Word - sizeOf(Kind));
       Start <= Offset && Start + Word <= Data.size(); ++Start)
    if (isPoison(Scalar::Int32, &Data[Start]))
      return true;
  return false;
}

bool matches(Scalar Kind, const std::byte *Expected, const std::byte *Actual,
             const ErrorBounds &Within) {
  if (std::memcmp(Expected, Actual, sizeOf(Kind)) == 0)
    return true;
  const double Wanted = loadReal(Kind, Expected), Got = loadReal(Kind, Actual);
  if (std::isnan(Wanted) && std::isnan(Got))
    return !isPoison(Kind, Expected) && !isPoison(Kind, Actual);
  // A double cannot tell all 64-bit integers apart.
  if (!isReal(Kind) && Within.Relative == 0 && Within.Absolute == 0)
    return false;
  return std::isfinite(Got) && Within.holds(Wanted, Got);
}

/// A quick test of a run of scalars, which the compiler vectorises. False
/// decides nothing.
template <typename T>
bool allWithin(const std::byte *Expected, const std::byte *Actual,
               std::size_t Count, std::size_t Stride,
               const ErrorBounds &Within) {
  const T Relative = Within.Relative, Absolute = Within.Absolute;
  const auto Test = [&](auto Step) {
    int Off = 0;
    for (std::size_t I = 0; I < Count; ++I) {
      T Wanted, Got;
      std::memcpy(&Wanted, Expected + I * Step, sizeof(T));
      std::memcpy(&Got, Actual + I * Step, sizeof(T));
      Off |=
          !(std::abs(Got - Wanted) - Relative * std::abs(Wanted) <= Absolute);
    }
    return Off == 0;
  };
  return Stride == sizeof(T)
             ? Test(std::integral_constant<std::size_t, sizeof(T)>())
             : Test(Stride);
}

struct Tally {
  std::size_t Count = 0, Unanswered = 0, FirstOffset = SIZE_MAX;
  Scalar FirstKind = Scalar::Float;
};

void compareSeries(const Series &S, std::span<const std::byte> Expected,
                   std::span<const std::byte> Actual, const Tolerance &Allowed,
                   Tally &Wrong) {
  const ErrorBounds Within = boundsOf(S, Expected.data(), Allowed);
  constexpr std::size_t Run = 1024;
  for (std::size_t Start = 0; Start < S.Count; Start += Run) {
    const std::size_t Count = std::min(Run, S.Count - Start);
    const std::byte *Wanted = &Expected[S.at(Start)],
                    *Got = &Actual[S.at(Start)];
    const std::size_t Length =
        S.at(Start + Count - 1) + sizeOf(S.Kind) - S.at(Start);
    if (std::memcmp(Wanted, Got, Length) == 0 ||
        (S.PerElement == 1 && S.Kind == Scalar::Float &&
         allWithin<float>(Wanted, Got, Count, S.Stride, Within)) ||
        (S.PerElement == 1 && S.Kind == Scalar::Double &&
         allWithin<double>(Wanted, Got, Count, S.Stride, Within)))
      continue;
    for (std::size_t I = Start; I < Start + Count; ++I) {
      const std::size_t At = S.at(I);
      if (matches(S.Kind, &Expected[At], &Actual[At], Within))
        continue;
      ++Wrong.Count;
      Wrong.Unanswered += isUnwritten(S.Kind, Expected, At);
      if (At < Wrong.FirstOffset) {
        Wrong.FirstOffset = At;
        Wrong.FirstKind = S.Kind;
      }
    }
  }
}

/// As in "[12]" or "[12].pos[2]".
std::string describePlace(const ElementType &Type, std::size_t Offset) {
  std::string Place = fmt::format("[{}]", Offset / Type.Size);
  Offset %= Type.Size;
  for (const Field &F : Type.Fields) {
    if (Offset < F.Offset || Offset >= F.Offset + F.Lanes * sizeOf(F.Kind))
      continue;
    if (!F.Name.empty())
      Place += "." + F.Name;
    if (F.Lanes > 1)
      Place += fmt::format("[{}]", (Offset - F.Offset) / sizeOf(F.Kind));
    break;
  }
  return Place;
}

} // namespace

ErrorBounds boundsOf(const Series &S, const std::byte *Expected,
                     const Tolerance &Allowed) {
  const double Relative = Allowed.Relative.value_or(defaultTolerance(S.Kind));
  if (Allowed.Absolute || Relative == 0)
    return {Relative, Allowed.Absolute.value_or(0)};
  // Small halves are subnormal, and so have a fixed step.
  return {Relative, std::max(Relative * typicalMagnitude(S, Expected),
                             S.Kind == Scalar::Half ? 0x1p-24 : 0)};
}

Tolerance toleranceOf(const Launch &L, const Bindings &Names) {
  const auto Given = [&](const ExprText &Text) {
    return Text.empty() ? std::nullopt
                        : std::optional(toReal(evaluate(Text, Names)));
  };
  return {Given(L.RelativeTolerance), Given(L.AbsoluteTolerance)};
}

Differences findDifferences(std::string_view Name, const ElementType &Type,
                            std::span<const std::byte> Expected,
                            std::span<const std::byte> Actual,
                            const Tolerance &Allowed) {
  const std::size_t Size = std::min(Expected.size(), Actual.size());
  if (Size == 0 || std::memcmp(Expected.data(), Actual.data(), Size) == 0)
    return {};
  Tally Wrong;
  std::size_t Total = 0;
  for (const Series &S : seriesOf(Type, Size)) {
    compareSeries(S, Expected, Actual, Allowed, Wrong);
    Total += S.Count;
  }
  if (Wrong.Count == 0)
    return {};
  const auto Show = [&](std::span<const std::byte> Data) {
    return isUnwritten(Wrong.FirstKind, Data, Wrong.FirstOffset)
               ? "unwritten"
               : showScalar(Wrong.FirstKind, &Data[Wrong.FirstOffset]);
  };
  return {fmt::format("{}{} is {}, expected {}; {} of {} values differ", Name,
                      describePlace(Type, Wrong.FirstOffset), Show(Actual),
                      Show(Expected), Wrong.Count, Total),
          Wrong.Count, Wrong.Unanswered};
}

std::string findMismatch(std::string_view Name, const ElementType &Type,
                         std::span<const std::byte> Expected,
                         std::span<const std::byte> Actual,
                         const Tolerance &Allowed) {
  return findDifferences(Name, Type, Expected, Actual, Allowed).Message;
}

std::string describeUnwritten(std::string_view Name, const ElementType &Type,
                              std::span<const std::byte> Answer) {
  // Every kind of poison has this byte, and few numbers have.
  constexpr std::byte Marker{0xa5}, BFloat16Marker{0xe5};
  std::size_t Total = 0, First = SIZE_MAX, SpareTotal = 0, AllTotal = 0;
  for (const Series &S : seriesOf(Type, Answer.size())) {
    const std::byte Low = S.Kind == Scalar::BFloat16 ? BFloat16Marker : Marker;
    std::size_t Count = 0, Start = SIZE_MAX;
    for (std::size_t I = 0; I < S.Count; ++I)
      if (const std::size_t At = S.at(I);
          Answer[At] == Low && isUnwritten(S.Kind, Answer, At)) {
        ++Count;
        Start = std::min(Start, At);
      }
    AllTotal += S.Count;
    (Count == S.Count ? SpareTotal : Total) += Count;
    if (Count < S.Count)
      First = std::min(First, Start);
  }
  if (AllTotal > 0 && SpareTotal == AllTotal)
    return fmt::format("all of '{}' unwritten", Name);
  if (Total == 0)
    return {};
  return fmt::format("{} of '{}' unwritten, from {}{}", plural(Total, "value"),
                     Name, Name, describePlace(Type, First));
}

Vacuity findVacuity(const ElementType &Type, std::span<const std::byte> Initial,
                    std::span<const std::byte> Expected,
                    const Tolerance &Allowed) {
  if (std::ranges::equal(Initial, Expected))
    return Vacuity::Unchanged;
  bool AnyNumber = false, AnyNonZero = false, ZerosFail = false;
  bool InitialFails = Initial.size() != Expected.size();
  for (const Series &S : seriesOf(Type, Expected.size())) {
    const ErrorBounds Within = boundsOf(S, Expected.data(), Allowed);
    for (std::size_t I = 0; I < S.Count; ++I) {
      const std::size_t At = S.at(I);
      InitialFails =
          InitialFails || !matches(S.Kind, &Expected[At], &Initial[At], Within);
      const double Number = loadReal(S.Kind, &Expected[At]);
      if (std::isfinite(Number) && !isUnwritten(S.Kind, Expected, At)) {
        AnyNumber = true;
        AnyNonZero |= Number != 0;
        ZerosFail |= !Within.holds(Number, 0);
      }
      if (ZerosFail && InitialFails)
        return Vacuity::None;
    }
  }
  return !AnyNumber    ? Vacuity::NoNumbers
         : !AnyNonZero ? Vacuity::AllZeros
         : !ZerosFail  ? Vacuity::ZerosPass
                       : Vacuity::UnchangedPasses;
}

} // namespace pragmatune
