// What can be told of a space before anything is measured: which parameters are
// sizes, which of those nest or share a limit, and what block they give. It is
// read from a sample of valid points, so it needs no names and no text of a
// restriction.

#ifndef PRAGMATUNE_RUNTIME_SEARCH_MODEL_SPACESTRUCTURE_H
#define PRAGMATUNE_RUNTIME_SEARCH_MODEL_SPACESTRUCTURE_H

#include "runtime/search/Strategy.h"

#include <bit>

namespace pragmatune {

/// Zero and one count, since they often mean "off".
inline bool isPowerOfTwo(std::int64_t N) {
  return std::popcount(std::uint64_t(N)) <= 1;
}

/// How a quantity is distributed over the valid points.
struct Distribution {
  double Low = 0, High = 0, Mean = 0, Deviation = 0;

  bool varies() const { return High > Low; }
  /// Returns 0 for Low and below, and 1 for High and above.
  double position(double Quantity) const;
  /// Returns how many deviations Quantity lies above the mean.
  double standardScore(double Quantity) const {
    return (Quantity - Mean) / Deviation;
  }
};

/// A parameter whose values are several positive integers.
struct SizeParameter {
  std::size_t Index;
  /// The base-2 logarithm of each value.
  std::vector<double> Logs;
  Distribution OfLog;
  bool ShapesBlock = false;

  double log(const Point &P) const { return Logs[P[Index]]; }
  /// Returns whether the values span so many doublings that they are probably
  /// all that is legal, and not an author's choice of what is plausible.
  bool isWide() const { return OfLog.High - OfLog.Low >= 5; }
};

/// Two sizes of which the restrictions make one a multiple of the other, such
/// as a global and a local work size, or a tile and the tile within it.
struct NestedSizes {
  SizeParameter Outer, Inner;
  Distribution OfLogQuotient;

  double logQuotient(const Point &P) const {
    return Outer.log(P) - Inner.log(P);
  }
};

/// Two sizes whose product the restrictions limit, such as the sides of a tile.
struct LimitedProduct {
  SizeParameter First, Second;

  double log(const Point &P) const { return First.log(P) + Second.log(P); }
};

struct BlockShape {
  /// The extent in x, and the product of all three.
  std::int64_t Width, Threads;
};

class SpaceStructure {
public:
  explicit SpaceStructure(const SearchContext &Context);

  const std::vector<Parameter> &parameters() const {
    return Domain.parameters();
  }
  const std::vector<SizeParameter> &sizes() const { return Sizes; }
  /// Returns the direct ones: of three nested tiles, not the first and the
  /// last.
  const std::vector<NestedSizes> &nestings() const { return Nestings; }
  /// Leaves out the product of two sizes that shape the block.
  const std::vector<LimitedProduct> &products() const { return Products; }
  std::int64_t warpSize() const { return Warp; }
  bool knowsBlock() const { return bool(Block); }
  /// Returns a block of one thread where it is not known or cannot be computed.
  BlockShape block(const Point &P) const;
  /// Returns valid points, drawn at random. It is empty if none was found.
  const std::vector<Point> &sample() const { return Sample; }
  /// Returns how Quantity is distributed over the sample.
  Distribution
  distribution(const std::function<double(const Point &)> &Quantity) const;

private:
  void findSizes();
  void findNestings();
  void findProducts();
  bool isLimited(const LimitedProduct &Pair) const;
  bool shapesBlock(std::size_t Index) const;
  bool isMadeMultiple(std::size_t Outer, std::size_t Inner) const;

  Space Domain;
  decltype(SearchContext::Block) Block;
  std::int64_t Warp;
  std::vector<Point> Sample;
  std::vector<SizeParameter> Sizes;
  std::vector<NestedSizes> Nestings;
  std::vector<LimitedProduct> Products;
};

} // namespace pragmatune

#endif
