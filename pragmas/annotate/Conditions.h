// What the `static_assert`s and `#if`s of a source say of its knobs.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_CONDITIONS_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_CONDITIONS_H

#include "pragmas/annotate/Knobs.h"
#include "pragmas/bind/Snapshot.h"

namespace pragmatune {

/// Holds to their values the knobs that assertions pin, and gives others the
/// values of their `#if` chains.
void readConditions(const Snapshot &Parse, Knobs &Found);

} // namespace pragmatune

#endif
