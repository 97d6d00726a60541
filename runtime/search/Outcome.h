#ifndef PRAGMATUNE_RUNTIME_SEARCH_OUTCOME_H
#define PRAGMATUNE_RUNTIME_SEARCH_OUTCOME_H

#include "runtime/space/Space.h"

#include <compare>
#include <limits>
#include <tuple>

namespace pragmatune {

/// The cost of a failure, which sorts last.
constexpr double Failed = std::numeric_limits<double>::infinity();

struct Outcome {
  Point Where;
  double Cost;

  /// Best first, and the same order on every platform.
  std::partial_ordering operator<=>(const Outcome &Other) const {
    return std::tie(Cost, Where) <=> std::tie(Other.Cost, Other.Where);
  }
  bool operator==(const Outcome &) const = default;
};

} // namespace pragmatune

#endif
