// A draft is checked at the sizes that were recorded. These rules leave out the
// values that are likely to be right only there.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_OTHERSIZES_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_OTHERSIZES_H

#include "pragmas/annotate/KernelFacts.h"

namespace pragmatune {

/// Sets Knob::OnlyDivisors and Knob::NoSmaller as this kernel needs.
void limitForOtherSizes(const KernelFacts &Facts, Knobs &Found);

} // namespace pragmatune

#endif
