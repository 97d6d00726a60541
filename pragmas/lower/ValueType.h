// Makes a new value keep the type of the one that it replaces. Host code that
// multiplies `((size_t)256)` would overflow with a plain `1024`.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_VALUETYPE_H
#define PRAGMATUNE_PRAGMAS_LOWER_VALUETYPE_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Adds a cast or a suffix to Site, which holds the value Written. Deduced says
/// that the tunable takes its type from its value, as a macro or `auto` does.
void keepValueType(const Scope &S, TokenSpan Written, bool Deduced,
                   EditSite &Site);

} // namespace pragmatune

#endif
