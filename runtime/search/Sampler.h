#ifndef PRAGMATUNE_RUNTIME_SEARCH_SAMPLER_H
#define PRAGMATUNE_RUNTIME_SEARCH_SAMPLER_H

#include "runtime/space/Space.h"

#include <unordered_set>

namespace pragmatune {

using PointSet = std::unordered_set<Point, PointHash>;

/// Yields every valid point once, in a random order that only the seed decides.
/// Its memory grows with the points yielded, whatever the size of the space.
class Sampler {
public:
  Sampler(Space Domain, std::uint64_t Seed)
      : Domain(std::move(Domain)), Rng(Seed) {}

  std::optional<Point> next();

private:
  void refill();

  Space Domain;
  Random Rng;
  PointSet Drawn;
  /// Takes over once sampling finds little that is new.
  std::unique_ptr<Space::Cursor> Rest;
  std::vector<Point> Batch;
};

} // namespace pragmatune

#endif
