#include "runtime/measure/Compare.h"

#include "runtime/plan/Formula.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace pragmatune {

namespace {

/// Room for sums taken in another order, and none for a missing term.
double defaultTolerance(Scalar Kind) {
  switch (Kind) {
  case Scalar::Half:
    return 1e-2;
  case Scalar::BFloat16:
    return 5e-2;
  case Scalar::Float:
    return 1e-4;
  case Scalar::Double:
    return 1e-10;
  default:
    return 0;
  }
}

/// Scalars at equal steps that mean the same thing, such as one field of every
/// element.
struct Series {
  Scalar Kind;
  std::size_t Offset, Stride, Count;

  std::size_t at(std::size_t I) const { return Offset + I * Stride; }
};

std::vector<Series> seriesOf(const ElementType &Type, std::size_t Size) {
  if (Type.Fields.size() == 1 && isDense(Type)) {
    const Scalar Kind = Type.Fields[0].Kind;
    return {{Kind, 0, sizeOf(Kind), Size / sizeOf(Kind)}};
  }
  std::vector<Series> All;
  for (const Lane &L : lanesOf(Type))
    All.push_back({L.Kind, L.Offset, Type.Size, Size / Type.Size});
  return All;
}

/// The median of the magnitudes that are not zero, from a sample. A result that
/// is near zero by cancellation has errors of this scale.
double typicalMagnitude(const Series &S, const std::byte *Data) {
  std::vector<double> Sample;
  // An odd step does not stay in one column of a matrix.
  const std::size_t Step = (S.Count / 1024) | 1;
  for (std::size_t I = 0; I < S.Count; I += Step)
    if (const double Size = std::abs(loadReal(S.Kind, Data + S.at(I)));
        Size > 0 && std::isfinite(Size))
      Sample.push_back(Size);
  if (Sample.empty())
    return 0;
  const auto Middle = Sample.begin() + (Sample.size() - 1) / 2;
  std::ranges::nth_element(Sample, Middle);
  return *Middle;
}

struct Bounds {
  double Relative, Absolute;

  /// False for a NaN or an infinity on either side.
  bool holds(double Expected, double Actual) const {
    return std::abs(Actual - Expected) - Relative * std::abs(Expected) <=
           Absolute;
  }
};

bool matches(Scalar Kind, const std::byte *Expected, const std::byte *Actual,
             const Bounds &Within) {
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

/// A quick test of a run of adjacent scalars, which the compiler vectorises.
/// False decides nothing.
template <typename T>
bool allWithin(const std::byte *Expected, const std::byte *Actual,
               std::size_t Count, const Bounds &Within) {
  const T Relative = Within.Relative, Absolute = Within.Absolute;
  int Off = 0;
  for (std::size_t I = 0; I < Count; ++I) {
    T Wanted, Got;
    std::memcpy(&Wanted, Expected + I * sizeof(T), sizeof(T));
    std::memcpy(&Got, Actual + I * sizeof(T), sizeof(T));
    Off |= !(std::abs(Got - Wanted) - Relative * std::abs(Wanted) <= Absolute);
  }
  return Off == 0;
}

struct Tally {
  std::size_t Count = 0, FirstOffset = SIZE_MAX;
  Scalar FirstKind = Scalar::Float;
};

void compareSeries(const Series &S, const std::byte *Expected,
                   const std::byte *Actual, const Tolerance &Allowed,
                   Tally &Wrong) {
  Bounds Within{Allowed.Relative.value_or(defaultTolerance(S.Kind)), 0};
  Within.Absolute = Allowed.Absolute
                        ? *Allowed.Absolute
                        : Within.Relative * typicalMagnitude(S, Expected);
  constexpr std::size_t Run = 1024;
  for (std::size_t Start = 0; Start < S.Count; Start += Run) {
    const std::size_t Count = std::min(Run, S.Count - Start);
    const std::byte *Wanted = Expected + S.at(Start),
                    *Got = Actual + S.at(Start);
    if (S.Stride == sizeOf(S.Kind) &&
        (std::memcmp(Wanted, Got, Count * S.Stride) == 0 ||
         (S.Kind == Scalar::Float &&
          allWithin<float>(Wanted, Got, Count, Within)) ||
         (S.Kind == Scalar::Double &&
          allWithin<double>(Wanted, Got, Count, Within))))
      continue;
    for (std::size_t I = Start; I < Start + Count; ++I) {
      if (matches(S.Kind, Expected + S.at(I), Actual + S.at(I), Within))
        continue;
      ++Wrong.Count;
      if (S.at(I) < Wrong.FirstOffset) {
        Wrong.FirstOffset = S.at(I);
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

Tolerance toleranceOf(const Launch &L, const Bindings &Names) {
  const auto Given = [&](const ExprText &Text) {
    return Text.empty() ? std::nullopt
                        : std::optional(toReal(evaluate(Text, Names)));
  };
  return {Given(L.RelativeTolerance), Given(L.AbsoluteTolerance)};
}

std::string findMismatch(std::string_view Name, const ElementType &Type,
                         std::span<const std::byte> Expected,
                         std::span<const std::byte> Actual,
                         const Tolerance &Allowed) {
  const std::size_t Size = std::min(Expected.size(), Actual.size());
  if (Size == 0 || std::memcmp(Expected.data(), Actual.data(), Size) == 0)
    return {};
  Tally Wrong;
  std::size_t Total = 0;
  for (const Series &S : seriesOf(Type, Size)) {
    compareSeries(S, Expected.data(), Actual.data(), Allowed, Wrong);
    Total += S.Count;
  }
  if (Wrong.Count == 0)
    return {};
  const auto Show = [&](std::span<const std::byte> Data) {
    const std::byte *At = &Data[Wrong.FirstOffset];
    return isPoison(Wrong.FirstKind, At) ? "unwritten"
                                         : showScalar(Wrong.FirstKind, At);
  };
  return fmt::format("{}{} is {}, expected {}; {} of {} values differ", Name,
                     describePlace(Type, Wrong.FirstOffset), Show(Actual),
                     Show(Expected), Wrong.Count, Total);
}

std::string whyVacuous(const ElementType &Type,
                       std::span<const std::byte> Initial,
                       std::span<const std::byte> Expected) {
  if (std::ranges::equal(Initial, Expected))
    return "is left as it was";
  bool AnyZero = false;
  for (const Series &S : seriesOf(Type, Expected.size()))
    for (std::size_t I = 0; I < S.Count; ++I) {
      const std::byte *At = &Expected[S.at(I)];
      const double Number = loadReal(S.Kind, At);
      if (Number != 0 && std::isfinite(Number) && !isPoison(S.Kind, At))
        return {};
      AnyZero |= Number == 0;
    }
  return AnyZero ? "is all zeros" : "is all NaN or infinite";
}

} // namespace pragmatune
