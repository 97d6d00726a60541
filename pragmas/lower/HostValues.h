// Values in `args` that a host function or a constructor of the source
// computes.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_HOSTVALUES_H
#define PRAGMATUNE_PRAGMAS_LOWER_HOSTVALUES_H

#include "pragmas/extract/Extractor.h"
#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Returns whether all of Run is a call of one.
bool isHostCall(const Scope &S, TokenSpan Run);

/// Run is such a call, for a value of the type Wanted. Adds the code that it
/// needs to Cuts. Throws SourceError.
HostValue lowerHostCall(const Scope &S, const Extractor &Cutter, TokenSpan Run,
                        clang::QualType Wanted, std::vector<Extract> &Cuts);

} // namespace pragmatune

#endif
