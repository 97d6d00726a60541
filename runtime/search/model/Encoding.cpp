#include "runtime/search/model/Encoding.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pragmatune {
namespace {

// How much each kind of coordinate is expected to matter, as the squared
// distance between its ends.
constexpr double MagnitudeWeight = 0.5;
constexpr double SwitchWeight = 0.15;
constexpr double IdentityWeight = 0.06;
constexpr double PowerWeight = 0.1;
constexpr double AlignmentWeight = 0.15;
constexpr double QuotientWeight = 0.6;
/// The products share this, since one limit on several sizes makes many pairs.
constexpr double ProductWeight = 1;
constexpr double ThreadsWeight = 0.3;
constexpr double WarpWeight = 0.1;
constexpr double AmountWeight = 0.25;
/// Lists that stay below this count iterations, for which alignment to warps
/// and cache lines means nothing.
constexpr double LeastAligned = 32;
/// Beyond this sum no two points would look alike, so each weight shrinks.
constexpr double MaxTotalWeight = 10;

/// A configuration whose launch cannot be computed fails when it is tried.
double logOfAmount(const std::function<std::int64_t(const Point &)> &Compute,
                   const Point &P) {
  try {
    return std::log2(std::max<std::int64_t>(Compute(P), 1));
  } catch (const Error &) {
    return 0;
  }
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

Encoding::Encoding(const SearchContext &Context,
                   const SpaceStructure &Structure)
    : Structure(Structure), Others(Context.Amounts) {
  for (std::size_t I = 0; I < Structure.parameters().size(); ++I)
    addParameter(I, Structure.parameters()[I]);
  addDerived();
  const double Sum = std::reduce(Weights.begin(), Weights.end());
  for (double &Weight : Weights)
    Weight *= std::min(MaxTotalWeight / Sum, 1.0);
}

std::vector<Encoding::Amount> Encoding::amounts(const Point &P) const {
  std::vector<Amount> Result;
  Result.reserve(Others.size() + Structure.nestings().size() +
                 Structure.products().size() + 2);
  for (const auto &Compute : Others)
    Result.push_back({logOfAmount(Compute, P), AmountWeight});
  for (const NestedSizes &Pair : Structure.nestings())
    Result.push_back({Pair.logQuotient(P), QuotientWeight});
  for (const LimitedProduct &Pair : Structure.products())
    Result.push_back(
        {Pair.log(P), ProductWeight / Structure.products().size()});
  if (Structure.knowsBlock()) {
    const std::int64_t Threads = Structure.block(P).Threads;
    Result.push_back({std::log2(Threads), ThreadsWeight});
    Result.push_back({double(Threads % Structure.warpSize() == 0), WarpWeight});
  }
  return Result;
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
  std::vector<Value> Alignments;
  for (const Value &V : Values) {
    const auto *N = std::get_if<std::int64_t>(&V);
    Powers.push_back(N && isPowerOfTwo(*N));
    // This is the largest power of two that divides the value.
    Alignments.emplace_back(N && *N > 0 ? *N & -*N : 0);
  }
  addLookup(Index, std::move(Powers), PowerWeight);
  const auto IsLarge = [](const Value &V) { return toReal(V) >= LeastAligned; };
  if (Alignments != Values && std::ranges::any_of(Values, IsLarge))
    addLookup(Index, magnitudes(Alignments), AlignmentWeight);
}

void Encoding::addLookup(std::size_t Index, std::vector<float> Values,
                         double Weight) {
  if (std::ranges::adjacent_find(Values, std::not_equal_to()) == Values.end())
    return;
  Lookups.push_back({Index, std::move(Values)});
  Weights.push_back(Weight);
}

void Encoding::addDerived() {
  if (Structure.sample().empty())
    return;
  const std::vector<Amount> Kinds = amounts(Structure.sample().front());
  for (std::size_t I = 0; I < Kinds.size(); ++I) {
    const Distribution Range = Structure.distribution(
        [&](const Point &P) { return amounts(P)[I].Size; });
    if (Range.varies()) {
      Computed.push_back({I, Range});
      Weights.push_back(Kinds[I].Weight);
    }
  }
}

Features Encoding::encode(const Point &P) const {
  Features Result;
  // Callers append a few trends.
  Result.reserve(Weights.size() + 8);
  for (const Lookup &L : Lookups)
    Result.push_back(L.ByPosition[P[L.Parameter]]);
  const std::vector<Amount> Sizes = amounts(P);
  for (const Derived &D : Computed)
    Result.push_back(D.Range.position(Sizes[D.Index].Size));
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
