// Passes a launch's arguments to a reference function.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_CALL_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_CALL_H

#include "pragmas/extract/Reference.h"

namespace pragmatune {

struct ReferenceCall {
  /// For a host function, expressions over `void **Arguments`.
  std::vector<std::string> Arguments;
  /// Why the function cannot take them, or else "".
  std::string Mismatch;
  /// The number of parameters whose type is not just the argument's.
  int Conversions = 0;
};

/// Function may be of another unit than the kernel, and may be a template's.
ReferenceCall matchArguments(const ReferenceRequest &Request,
                             const clang::FunctionDecl &Function, bool OnHost);

/// Returns the kind of a type that is a number.
std::optional<Scalar> numberKind(clang::QualType Type,
                                 const clang::ASTContext &Context);

/// Type as code at the end of a file can name it, with no alias in it.
std::string spellCanonical(clang::QualType Type,
                           const clang::ASTContext &Context);

} // namespace pragmatune

#endif
