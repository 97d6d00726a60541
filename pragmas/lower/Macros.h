// The preprocessor, with the values of the tunables left open.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_MACROS_H
#define PRAGMATUNE_PRAGMAS_LOWER_MACROS_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Leaves alone tunables, macros whose definition a tunable chooses, and those
/// that use `#` or `##`. Throws SourceError.
Tokens expandMacros(const Scope &S, TokenSpan Run);

/// The value of a tunable or chosen macro that expandMacros has left.
std::optional<TypedExpr> macroValue(const Scope &S, const Token &Name);
Expr isDefined(const Scope &S, const std::string &Macro);

/// When the preprocessor keeps the code at Location. Throws SourceError where a
/// condition is beyond us.
Expr presence(Model &File, clang::SourceLocation Location);
/// Returns whether it may be kept in some configuration, if the names that
/// IsOpen accepts may mean anything.
bool mayBePresent(Model &File, clang::SourceLocation Location,
                  bool (*IsOpen)(llvm::StringRef));
/// As presence, but only where a tunable has a say.
std::optional<Expr> tunedPresence(Model &File, clang::SourceLocation Location);

} // namespace pragmatune

#endif
