// A reference that has arguments or a geometry of its own. All of it throws
// SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_REFERENCECALL_H
#define PRAGMATUNE_PRAGMAS_LOWER_REFERENCECALL_H

#include "pragmas/extract/Reference.h"
#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// The arguments in `reference(FN(...))`, in both forms.
struct ReferenceArguments {
  std::vector<GivenArgument> Given;
  std::vector<Argument> Lowered;
};

/// Types has those of L's arguments.
ReferenceArguments
lowerReferenceCall(const Scope &S, const std::vector<TokenSpan> &Call,
                   const Launch &L,
                   const std::map<std::string, clang::QualType> &Types);

/// Gives the numbers among Answer's arguments the types of a kernel's
/// parameters.
void convertNumbers(Reference &Answer, const ExtractedReference &Found);

/// Gives L's reference kernel the geometry of its own description, if it has
/// one. Named is the item of the `reference` clause, which S is for.
void addReferenceGeometry(const Scope &S, const ClauseItem &Named,
                          const ExtractedReference &Found, Launch &L);

/// Returns whether the `kernel` clause at Index describes a reference and gives
/// it no arguments, so that it is not tuned itself.
bool onlyShapesReference(const Model &File, std::size_t Index);

} // namespace pragmatune

#endif
