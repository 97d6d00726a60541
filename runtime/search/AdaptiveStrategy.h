#ifndef PRAGMATUNE_RUNTIME_SEARCH_ADAPTIVESTRATEGY_H
#define PRAGMATUNE_RUNTIME_SEARCH_ADAPTIVESTRATEGY_H

#include "runtime/search/Sampler.h"
#include "runtime/search/Strategy.h"

#include <unordered_map>

namespace pragmatune {

/// The base of strategies that learn from results. It keeps the books, so that
/// no point is proposed twice and every point is proposed in the end.
class AdaptiveStrategy : public Strategy {
public:
  std::optional<Point> ask() final;
  void tell(const Point &P, std::optional<double> Cost) final;

protected:
  explicit AdaptiveStrategy(const SearchContext &Context);

  /// An open point. With none, a random one is proposed.
  virtual std::optional<Point> propose() = 0;
  /// Called once for each point, after it has joined results().
  virtual void learn(const Outcome &Result) = 0;

  /// Whether P was proposed or told.
  bool isTaken(const Point &P) const { return Taken.contains(P); }
  /// Whether P is valid and not taken.
  bool isOpen(const Point &P) const {
    return !isTaken(P) && Domain.contains(P);
  }
  /// A random open point that differs from P in one parameter.
  std::optional<Point> openNeighbour(const Point &P);
  /// P if it is open, or else an open point a few changes away. P need not be
  /// valid.
  std::optional<Point> openNear(const Point &P);
  /// Gives one parameter a random value.
  void mutate(Point &P);
  std::size_t takenCount() const { return Taken.size(); }
  /// Nothing unless P was told.
  std::optional<double> costOf(const Point &P) const;
  /// In the order of arrival.
  const std::vector<Outcome> &results() const { return Results; }

  std::size_t below(std::size_t Limit) { return Rng() % Limit; }
  /// In [0, 1).
  double uniform() { return double(Rng() >> 11) * 0x1p-53; }

  const Space Domain;
  Random Rng;

private:
  Sampler Fallback;
  /// The parameters that have several values.
  std::vector<std::size_t> Free;
  /// An outstanding point has no cost.
  std::unordered_map<Point, std::optional<double>, PointHash> Taken;
  std::vector<Outcome> Results;
};

/// The valid points that differ from P in one parameter. Of a long list of
/// values, it tries the nearest and a random few.
std::vector<Point> neighbours(const Space &Domain, const Point &P, Random &Rng);

/// Valid points that are one step from P in each of two parameters, or a random
/// few where there are many. Nested sizes can often move only together.
std::vector<Point> diagonals(const Space &Domain, const Point &P, Random &Rng);

} // namespace pragmatune

#endif
