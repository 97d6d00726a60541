// Groups launches that share tunables into plans.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_PLANS_H
#define PRAGMATUNE_PRAGMAS_LOWER_PLANS_H

#include "pragmas/lower/File.h"

namespace pragmatune {

/// Gives all of the analysis but its Contents. Throws Error where launches that
/// belong together contradict each other.
Analysis makePlans(std::vector<LoweredFile> Files, const TunableTable &Table);

} // namespace pragmatune

#endif
