// Recognises the names of types among tokens that have no macros left.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_TYPES_H
#define PRAGMATUNE_PRAGMAS_LOWER_TYPES_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

bool isTemplate(const Scope &S, const Token &Name);
bool isType(const Scope &S, TokenSpan Run);
/// Takes words such as `unsigned long` off the front of Run.
TokenSpan takeBuiltInType(TokenSpan &Run);
/// The type at the front of Run, unless a tunable may change it.
clang::QualType takeFixedType(const Scope &S, TokenSpan &Run);
/// The same, for the types of numbers.
clang::QualType takeArithmeticType(const Scope &S, TokenSpan &Run);

} // namespace pragmatune

#endif
