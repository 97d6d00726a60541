// Most faults of a variant need only one value, or two together. So a sample
// for checking covers every value, and then every pair of values.

#ifndef PRAGMATUNE_CHECK_COVER_H
#define PRAGMATUNE_CHECK_COVER_H

#include "runtime/space/Space.h"

namespace pragmatune {

struct Cover {
  /// In the order of what each adds.
  std::vector<Point> Points;
  /// Of the values, and of the pairs, that a valid point was found for.
  std::size_t ValuesLeft = 0, PairsLeft = 0;
};

/// At most Budget points of Domain that add to what Given covers. It ends early
/// when nothing is left to cover.
Cover coverPairs(const Space &Domain, const std::vector<Point> &Given,
                 std::size_t Budget, std::uint64_t Seed);

} // namespace pragmatune

#endif // PRAGMATUNE_CHECK_COVER_H
