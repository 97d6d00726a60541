// A tunable that is defined in several `#if` branches.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_OTHERDEFINITIONS_H
#define PRAGMATUNE_PRAGMAS_LOWER_OTHERDEFINITIONS_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Adds a site to T for each definition that another configuration, or another
/// target, takes in place of the one that the parse took. Throws SourceError at
/// Name where one of them has no value to replace.
void addOtherDefinitions(const Scope &Here, const Token &Name, BoundTunable &T);

} // namespace pragmatune

#endif
