#include "runtime/measure/Series.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace pragmatune {
namespace {

/// The widest vector type. A longer field is an array, whose entries are alike.
constexpr std::size_t MostVectorLanes = 16;
/// The size of a sample, and the least that is trusted to stand for the rest.
constexpr std::size_t SampleSize = 1024, SmallestSample = 32;

/// Returns a sorted sample of the magnitudes between 0 and Ceiling.
std::vector<double> sampleBelow(const Series &S, const std::byte *Data,
                                double Ceiling) {
  std::vector<double> Sample;
  for (std::size_t Step = S.Count / SampleSize;; Step /= SmallestSample) {
    Sample.clear();
    // An odd step does not stay in one column of a matrix.
    for (std::size_t I = 0; I < S.Count; I += Step | 1)
      if (const double Size = std::abs(loadReal(S.Kind, Data + S.at(I)));
          Size > 0 && Size < Ceiling)
        Sample.push_back(Size);
    if (Sample.size() >= SmallestSample || Step <= 1)
      break;
  }
  std::ranges::sort(Sample);
  return Sample;
}

/// Returns the least of the values around the median, if a quarter of the
/// sample is all but equal to it. That is a mask, or a mask added to a score.
std::optional<double> findPlateau(const std::vector<double> &Sample,
                                  double Median) {
  constexpr double Width = 0.02;
  const auto First = std::ranges::lower_bound(Sample, Median * (1 - Width));
  const std::size_t Count =
      std::ranges::upper_bound(Sample, Median * (1 + Width)) - First;
  if (Count < 2 || 4 * Count < Sample.size())
    return std::nullopt;
  return Median * (1 - Width);
}

/// What is left when large numbers cancel has only a few significant bits.
bool isCancellationResidue(Scalar Kind, double Size) {
  int Exponent = 0;
  const double LeadingBits = std::ldexp(std::frexp(Size, &Exponent), 12);
  return sizeOf(Kind) >= sizeof(float) &&
         LeadingBits == std::floor(LeadingBits);
}

/// Returns the least of the huge values, if the median is among them and they
/// stand apart from the rest. That is a mask that varies from place to place.
std::optional<double> findHugeCluster(const std::vector<double> &Sample,
                                      Scalar Kind) {
  constexpr double Huge = 1e6, Gap = 1e3;
  for (std::size_t I = (Sample.size() - 1) / 2; I > 0 && Sample[I] >= Huge; --I)
    // One value alone is often small by chance.
    if (Sample[I] / Sample[I - 1] >= (I == 1 ? Gap * Gap : Gap) &&
        !isCancellationResidue(Kind, Sample[(I - 1) / 2]))
      return Sample[I];
  return std::nullopt;
}

} // namespace

std::vector<Series> seriesOf(const ElementType &Type, std::size_t Size) {
  std::vector<Series> All;
  for (const Field &F : Type.Fields) {
    const std::size_t Elements = Size / Type.Size;
    if (F.Lanes > MostVectorLanes)
      All.push_back({F.Kind, F.Offset, Type.Size, Elements * F.Lanes, F.Lanes});
    else
      for (std::size_t I = 0; I < F.Lanes; ++I)
        All.push_back(
            {F.Kind, F.Offset + I * sizeOf(F.Kind), Type.Size, Elements});
  }
  return All;
}

double typicalMagnitude(const Series &S, const std::byte *Data) {
  // Each round sets one sentinel aside, and may read the whole series.
  constexpr int MostSentinels = 8;
  double Ceiling = std::numeric_limits<double>::infinity(), Median = 0;
  for (int Round = 0; Round < MostSentinels; ++Round) {
    const std::vector<double> Sample = sampleBelow(S, Data, Ceiling);
    if (Sample.empty())
      break;
    Median = Sample[(Sample.size() - 1) / 2];
    std::optional<double> Sentinel = findHugeCluster(Sample, S.Kind);
    if (!Sentinel)
      Sentinel = findPlateau(Sample, Median);
    if (!Sentinel)
      return Median;
    Ceiling = *Sentinel;
  }
  // There are only constants and zeros, and a large constant may be a mask.
  return std::min(Median, 1.0);
}

} // namespace pragmatune
