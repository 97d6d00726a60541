#include "runtime/search/model/Encoding.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

namespace pragmatune {
namespace {

// How much each kind of coordinate is expected to matter, as the squared
// distance between its ends.
constexpr double MagnitudeWeight = 0.5;
constexpr double SwitchWeight = 0.15;
constexpr double IdentityWeight = 0.05;
constexpr double PowerWeight = 0.1;
constexpr double ThreadsWeight = 0.5;
constexpr double WarpWeight = 0.1;
constexpr double AmountWeight = 0.25;
/// Beyond this sum no two points would look alike, so each weight shrinks.
constexpr double MaxTotalWeight = 10;

// What the usual advice holds against a point, in normal scores.
constexpr double PartialWarpPenalty = 0.5;
constexpr double OddBlockPenalty = 0.5;
constexpr double OddValuePenalty = 0.2;

/// A configuration whose launch cannot be computed fails when it is tried.
template <typename Result>
Result orElse(const std::function<Result(const Point &)> &Compute,
              const Point &P, Result Otherwise) {
  try {
    return Compute(P);
  } catch (const Error &) {
    return Otherwise;
  }
}

/// Zero and one count, since they often mean "off".
bool isPowerOfTwo(std::int64_t N) {
  return std::popcount(std::uint64_t(N)) <= 1;
}

/// On a logarithmic scale where the values allow, within [0, 1].
std::vector<float> magnitudes(const std::vector<Value> &Values) {
  std::vector<double> Reals;
  Reals.reserve(Values.size());
  for (const Value &V : Values)
    Reals.push_back(toReal(V));
  const double Least = std::ranges::min(Reals);
  const bool Counts = std::holds_alternative<std::int64_t>(Values.front());
  if (Least > 0 || (Least == 0 && Counts))
    for (double &R : Reals)
      R = std::log2(Least > 0 ? R : R + 1);
  const auto [Low, High] = std::ranges::minmax(Reals);
  std::vector<float> Result;
  Result.reserve(Reals.size());
  for (const double R : Reals)
    Result.push_back(High > Low ? (R - Low) / (High - Low) : 0);
  return Result;
}

/// Tukey's lambda distribution, which is within 2% of the normal down to a
/// probability of one in a thousand.
double normalQuantile(double Probability) {
  return 4.91 * (std::pow(Probability, 0.14) - std::pow(1 - Probability, 0.14));
}

} // namespace

Encoding::Encoding(const SearchContext &Context)
    : Domain(Context.Domain), Block(Context.Block), Others(Context.Amounts),
      Warp(std::max<std::int64_t>(Context.WarpSize, 1)) {
  for (std::size_t I = 0; I < Domain.parameters().size(); ++I)
    addParameter(I, Domain.parameters()[I]);

  std::vector<Point> Sample;
  Random Rng(Context.Seed);
  while (Sample.size() < 128) {
    std::optional<Point> P = Domain.sample(Rng);
    if (!P)
      break;
    Sample.push_back(std::move(*P));
  }
  if (Sample.empty())
    return;
  addDerived(Sample);
  double Total = 0;
  for (const Point &P : Sample)
    Total += ruleOfThumb(P);
  MeanPenalty = Total / Sample.size();
  const double Sum = std::reduce(Weights.begin(), Weights.end());
  for (double &Weight : Weights)
    Weight *= std::min(MaxTotalWeight / Sum, 1.0);
}

std::array<std::int64_t, 3> Encoding::block(const Point &P) const {
  // The cap keeps a product from overflowing.
  constexpr std::int64_t Longest = 1 << 20;
  std::array<std::int64_t, 3> Extents = orElse(Block, P, {1, 1, 1});
  for (std::int64_t &Extent : Extents)
    Extent = std::clamp<std::int64_t>(Extent, 1, Longest);
  return Extents;
}

std::vector<Encoding::Amount> Encoding::amounts(const Point &P) const {
  std::vector<Amount> Result;
  Result.reserve(Others.size() + 2);
  for (const auto &Compute : Others)
    Result.push_back(
        {std::log2(std::max<std::int64_t>(orElse(Compute, P, {}), 1)),
         AmountWeight});
  if (!Block)
    return Result;
  const auto [X, Y, Z] = block(P);
  const std::int64_t Threads = X * Y * Z;
  Result.push_back({std::log2(Threads), ThreadsWeight});
  Result.push_back({double(Threads % Warp == 0), WarpWeight});
  return Result;
}

double Encoding::ruleOfThumb(const Point &P) const {
  double Penalty = -MeanPenalty;
  for (std::size_t I = 0; I < P.size(); ++I)
    if (const auto *N =
            std::get_if<std::int64_t>(&Domain.parameters()[I].Values[P[I]]))
      Penalty += OddValuePenalty * !isPowerOfTwo(*N);
  if (!Block)
    return Penalty;
  const auto [X, Y, Z] = block(P);
  const std::int64_t Threads = X * Y * Z;
  Penalty += PartialWarpPenalty * (Threads % Warp != 0);
  Penalty += OddBlockPenalty * !isPowerOfTwo(Threads);
  return Penalty;
}

void Encoding::addParameter(std::size_t Index, const Parameter &Tunable) {
  const std::vector<Value> &Values = Tunable.Values;
  std::vector<float> Identity(Values.size());
  std::iota(Identity.begin(), Identity.end(), 0.0F);
  const bool Ordered =
      Values.size() > 2 && !std::holds_alternative<std::string>(Values.front());
  addLookup(Index, std::move(Identity),
            Ordered ? IdentityWeight : SwitchWeight);
  if (!Ordered)
    return;
  addLookup(Index, magnitudes(Values), MagnitudeWeight);
  std::vector<float> Powers;
  for (const Value &V : Values) {
    const auto *Integer = std::get_if<std::int64_t>(&V);
    Powers.push_back(Integer && isPowerOfTwo(*Integer));
  }
  addLookup(Index, std::move(Powers), PowerWeight);
}

void Encoding::addLookup(std::size_t Index, std::vector<float> Values,
                         double Weight) {
  if (std::ranges::adjacent_find(Values, std::not_equal_to()) == Values.end())
    return;
  Lookups.push_back({Index, std::move(Values)});
  Weights.push_back(Weight);
}

void Encoding::addDerived(const std::vector<Point> &Sample) {
  std::vector<std::vector<Amount>> Rows;
  Rows.reserve(Sample.size());
  for (const Point &P : Sample)
    Rows.push_back(amounts(P));
  for (std::size_t I = 0; I < Rows[0].size(); ++I) {
    const auto [Low, High] = std::ranges::minmax_element(
        Rows, {}, [I](const std::vector<Amount> &Row) { return Row[I].Size; });
    if (const double Span = (*High)[I].Size - (*Low)[I].Size; Span > 0) {
      Computed.push_back({I, (*Low)[I].Size, Span});
      Weights.push_back(Rows[0][I].Weight);
    }
  }
}

Features Encoding::encode(const Point &P) const {
  Features Result;
  Result.reserve(Weights.size() + 2);
  for (const Lookup &L : Lookups)
    Result.push_back(L.ByPosition[P[L.Parameter]]);
  const std::vector<Amount> Sizes = amounts(P);
  for (const Derived &D : Computed)
    Result.push_back(
        std::clamp((Sizes[D.Index].Size - D.Low) / D.Span, 0.0, 1.0));
  return Result;
}

std::vector<double> normalScores(std::span<const double> Costs,
                                 std::size_t Population) {
  std::vector<double> Sorted(Costs.begin(), Costs.end()), Scores;
  std::ranges::sort(Sorted);
  const double Count = std::max(Costs.size(), Population);
  for (const double Cost : Costs) {
    const auto Equal = std::ranges::equal_range(Sorted, Cost);
    const double Rank = (Equal.begin() - Sorted.begin()) + Equal.size() / 2.0;
    Scores.push_back(normalQuantile(Rank / Count));
  }
  return Scores;
}

} // namespace pragmatune
