// Drafts one launch description.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_LAUNCHDRAFT_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_LAUNCHDRAFT_H

#include "pragmas/annotate/KernelFacts.h"

namespace pragmatune {

/// Sets the name and the directives, or else the obstacle. It describes
/// whichever of the kernel's launches in the source fits the recorded one best.
void draftLaunch(const KernelFacts &Facts, Knobs &Found,
                 const DraftOptions &Options, DraftedKernel &Into);

} // namespace pragmatune

#endif
