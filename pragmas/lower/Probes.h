// Has Clang evaluate what a plan's expressions cannot say, such as
// `sizeof(Tile<N>)`, once for each combination of the tunables that matter. All
// of it throws SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_PROBES_H
#define PRAGMATUNE_PRAGMAS_LOWER_PROBES_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Run has no macros left to expand.
Code codeOf(const Scope &S, TokenSpan Run);
/// E as C++. Use is for the error where E needs more than tunables.
SourceText codeOf(const Model &File, const Expr &E, const Token &Use);

TypedExpr probe(const Scope &S, TokenSpan Run);
Expr sizeOf(const Scope &S, TokenSpan Operand, const Token &Keyword);

/// What Read finds in the file for each case of Factors.
Expr tabulate(Model &File, const std::vector<Expr> &Factors, const Token &Use,
              llvm::function_ref<std::optional<Value>(Snapshot &)> Read);

/// ": " and the message of the first error that the epilogue causes, or "".
std::string epilogueError(Snapshot &Parse);

} // namespace pragmatune

#endif
