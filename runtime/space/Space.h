// The configurations that satisfy a set of restrictions. Nothing is listed
// until it is asked for, so a space may be far too large to list.

#ifndef PRAGMATUNE_RUNTIME_SPACE_SPACE_H
#define PRAGMATUNE_RUNTIME_SPACE_SPACE_H

#include "runtime/plan/Value.h"

#include <memory>
#include <random>

namespace pragmatune {

/// A configuration as a position in each parameter's Values.
using Point = std::vector<std::uint32_t>;
using Random = std::mt19937_64;

struct PointHash {
  std::size_t operator()(const Point &P) const;
};

struct Constraint {
  Restriction Rule;
  /// The sizes and device properties that Rule uses.
  Bindings Constants;
};

struct SpaceSize {
  long double Count = 0;
  /// Otherwise Count is an estimate from samples.
  bool Exact = true;
};

/// Cheap to copy. Operations throw Error where a restriction overflows.
class Space {
public:
  Space(std::vector<Parameter> Parameters, std::vector<Constraint> Constraints);
  /// Exactly these points, as in a recording.
  static Space ofPoints(std::vector<Parameter> Parameters,
                        std::vector<Point> Points);

  const std::vector<Parameter> &parameters() const;
  const std::vector<Constraint> &constraints() const;

  Config config(const Point &P) const;
  /// Nothing where a parameter or its value is missing. Ignores restrictions.
  std::optional<Point> point(const Config &Values) const;
  bool contains(const Point &P) const;
  /// Returns whether Values is a valid point, with no other names.
  bool contains(const Config &Values) const {
    const std::optional<Point> P = point(Values);
    return P && P->size() == Values.size() && contains(*P);
  }
  /// The first constraint that Values break, or null. They need not be among
  /// the parameters' Values.
  const Constraint *firstBroken(const Config &Values) const;

  long double cartesian() const;
  /// Estimates where counting would try more than Effort values.
  SpaceSize size(std::uint64_t Effort = DefaultEffort) const;
  /// Where the space is empty, constraints that together make it so, of which
  /// none can be left out.
  std::vector<Constraint> conflict() const;

  /// A valid point, or nothing where none is found. Uniform unless fewer than
  /// about one combination in a thousand is valid.
  std::optional<Point> sample(Random &Rng) const;
  /// Every valid point in ascending order, unless there are more than Limit.
  std::optional<std::vector<Point>> list(std::size_t Limit) const;

  /// Yields every valid point once.
  class Cursor {
  public:
    virtual ~Cursor() = default;
    virtual std::optional<Point> next() = 0;
  };
  std::unique_ptr<Cursor> cursor() const;

  /// About a fifth of a second.
  static constexpr std::uint64_t DefaultEffort = 5'000'000;

private:
  struct Data;
  std::shared_ptr<Data> Shared;
};

} // namespace pragmatune

#endif
