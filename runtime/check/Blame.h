// What failing configurations have in common.

#ifndef PRAGMATUNE_CHECK_BLAME_H
#define PRAGMATUNE_CHECK_BLAME_H

#include "runtime/plan/Value.h"

namespace pragmatune {

struct Blame {
  /// To follow "all have", as in "BLOCK not a power of two".
  std::string Description;
  /// A condition for `restrict` that excludes them.
  std::string Remedy;
  /// How many of the failures it explains.
  std::size_t Failures = 0;
};

/// Simple causes that hold for some of Failing and none of Passing, the widest
/// first. Each of those has the values of Parameters, and may have Sizes.
std::vector<Blame> findBlame(const std::vector<Parameter> &Parameters,
                             const std::vector<std::string> &Sizes,
                             const std::vector<Bindings> &Failing,
                             const std::vector<Bindings> &Passing);

} // namespace pragmatune

#endif // PRAGMATUNE_CHECK_BLAME_H
