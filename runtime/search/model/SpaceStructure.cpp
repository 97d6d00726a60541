#include "runtime/search/model/SpaceStructure.h"

#include "runtime/support/Error.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pragmatune {

/// What holds for so many points is unlikely to hold by chance.
constexpr std::size_t SampleSize = 256;

double Distribution::position(double Quantity) const {
  return std::clamp((Quantity - Low) / (High - Low), 0.0, 1.0);
}

SpaceStructure::SpaceStructure(const SearchContext &Context)
    : Domain(Context.Domain), Block(Context.Block),
      Warp(std::max<std::int64_t>(Context.WarpSize, 1)) {
  Random Rng(Context.Seed);
  while (Sample.size() < SampleSize) {
    std::optional<Point> P = Domain.sample(Rng);
    if (!P)
      break;
    Sample.push_back(std::move(*P));
  }
  findSizes();
  findNestings();
  findProducts();
}

BlockShape SpaceStructure::block(const Point &P) const {
  if (!Block)
    return {1, 1};
  // The cap keeps the product from overflowing.
  constexpr std::int64_t Longest = 1 << 20;
  try {
    std::array<std::int64_t, 3> Extents = Block(P);
    for (std::int64_t &Extent : Extents)
      Extent = std::clamp<std::int64_t>(Extent, 1, Longest);
    return {Extents[0], Extents[0] * Extents[1] * Extents[2]};
  } catch (const Error &) {
    // The configuration fails when it is tried, so it may as well look poor.
    return {1, 1};
  }
}

Distribution SpaceStructure::distribution(
    const std::function<double(const Point &)> &Quantity) const {
  if (Sample.empty())
    return {};
  std::vector<double> Values(Sample.size());
  std::ranges::transform(Sample, Values.begin(), Quantity);
  const auto [Low, High] = std::ranges::minmax(Values);
  const double Mean = std::reduce(Values.begin(), Values.end()) / Values.size();
  // A difference of logarithms that is constant still varies by rounding.
  if (High - Low < 1e-9)
    return {Mean, Mean, Mean, 0};
  double Squares = 0;
  for (const double V : Values)
    Squares += (V - Mean) * (V - Mean);
  return {Low, High, Mean, std::sqrt(Squares / Values.size())};
}

void SpaceStructure::findSizes() {
  const auto IsPositiveInteger = [](const Value &V) {
    const auto *N = std::get_if<std::int64_t>(&V);
    return N && *N > 0;
  };
  for (std::size_t I = 0; I < parameters().size(); ++I) {
    if (!std::ranges::all_of(parameters()[I].Values, IsPositiveInteger))
      continue;
    SizeParameter Size{.Index = I};
    for (const Value &V : parameters()[I].Values)
      Size.Logs.push_back(std::log2(toReal(V)));
    Size.OfLog = distribution([&](const Point &P) { return Size.log(P); });
    if (!Size.OfLog.varies())
      continue;
    Size.ShapesBlock = shapesBlock(I);
    Sizes.push_back(std::move(Size));
  }
}

bool SpaceStructure::shapesBlock(std::size_t Index) const {
  Point P = Sample.front();
  const std::int64_t Before = block(P).Threads;
  return std::ranges::any_of(Sample, [&](const Point &Other) {
    P[Index] = Other[Index];
    return block(P).Threads != Before;
  });
}

/// Where the lists alone make it so, as 16 to 128 and 1 to 8 do, it says
/// nothing about the kernel.
bool SpaceStructure::isMadeMultiple(std::size_t Outer,
                                    std::size_t Inner) const {
  const std::vector<Value> &Multiples = parameters()[Outer].Values,
                           &Divisors = parameters()[Inner].Values;
  if (std::ranges::any_of(Sample, [&](const Point &P) {
        return toInteger(Multiples[P[Outer]]) % toInteger(Divisors[P[Inner]]);
      }))
    return false;
  std::int64_t Common = 0;
  for (const Value &V : Multiples)
    Common = std::gcd(Common, toInteger(V));
  return std::ranges::any_of(
      Divisors, [&](const Value &V) { return Common % toInteger(V) != 0; });
}

void SpaceStructure::findNestings() {
  std::vector<NestedSizes> All;
  for (const SizeParameter &Outer : Sizes)
    for (const SizeParameter &Inner : Sizes) {
      if (&Outer == &Inner || !isMadeMultiple(Outer.Index, Inner.Index))
        continue;
      NestedSizes Pair{Outer, Inner};
      Pair.OfLogQuotient =
          distribution([&](const Point &P) { return Pair.logQuotient(P); });
      if (Pair.OfLogQuotient.varies())
        All.push_back(std::move(Pair));
    }
  const auto Nests = [&](const SizeParameter &Outer,
                         const SizeParameter &Inner) {
    return std::ranges::any_of(All, [&](const NestedSizes &Pair) {
      return Pair.Outer.Index == Outer.Index && Pair.Inner.Index == Inner.Index;
    });
  };
  for (const NestedSizes &Pair : All)
    if (std::ranges::none_of(Sizes, [&](const SizeParameter &Between) {
          return Nests(Pair.Outer, Between) && Nests(Between, Pair.Inner);
        }))
      Nestings.push_back(Pair);
}

/// Pairs each point's first size with each other point's second, to see how
/// many would exceed the largest product if the two were independent.
bool SpaceStructure::isLimited(const LimitedProduct &Pair) const {
  // Chance hides so many points about once in 3,000 times.
  constexpr std::size_t LeastMissing = 8;
  const double Largest =
      distribution([&](const Point &P) { return Pair.log(P); }).High + 1e-9;
  std::vector<double> Seconds;
  Seconds.reserve(Sample.size());
  for (const Point &P : Sample)
    Seconds.push_back(Pair.Second.log(P));
  std::ranges::sort(Seconds);
  std::size_t Beyond = 0;
  for (const Point &P : Sample)
    Beyond += Seconds.end() -
              std::ranges::upper_bound(Seconds, Largest - Pair.First.log(P));
  return Beyond >= LeastMissing * Sample.size();
}

void SpaceStructure::findProducts() {
  for (std::size_t I = 0; I < Sizes.size(); ++I)
    for (std::size_t J = I + 1; J < Sizes.size(); ++J)
      if (LimitedProduct Pair{Sizes[I], Sizes[J]};
          !(Pair.First.ShapesBlock && Pair.Second.ShapesBlock) &&
          isLimited(Pair))
        Products.push_back(std::move(Pair));
  // Each costs time in every proposal, so they must not grow with the square.
  Products.resize(std::min(Products.size(), Sizes.size()));
}

} // namespace pragmatune
