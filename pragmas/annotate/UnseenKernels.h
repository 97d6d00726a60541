// A kernel that did not run cannot be checked, so it holds its tunables to
// their values. This finds the exception, for which the source is proof enough.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_UNSEENKERNELS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_UNSEENKERNELS_H

#include "pragmas/annotate/KernelFacts.h"

namespace pragmatune {

/// Returns whether a divisor of K only regroups the kernel's threads: they know
/// no index but that in the whole grid, they never work together, and each
/// launch has K only as a side of its block and to divide its grid.
bool onlyRegroups(const KernelFacts &Facts, const Knob &K, Knobs &Found);

} // namespace pragmatune

#endif
