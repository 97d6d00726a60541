// Reads the values in `args` and `expect`: initialisers, lists and formulas.
// All of it throws SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_FILLS_H
#define PRAGMATUNE_PRAGMAS_LOWER_FILLS_H

#include "pragmas/lower/Layout.h"
#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Returns what is between the brackets of `Name(...)`, if Run is that.
std::optional<TokenSpan> callTo(std::string_view Name, TokenSpan Run);

/// Returns the items of `{a, b}`, `T{a, b}`, `(T){a, b}`, `(float2)(a, b)` or
/// `make_float2(a, b)`.
std::optional<std::vector<TokenSpan>> initialiser(TokenSpan Run);

/// Returns whether Run is `nullptr`, `NULL` or `{}`.
bool isNull(TokenSpan Run);

/// Is offered each member with its value, and returns whether it takes that, as
/// it must for a pointer.
using WholeMember = llvm::function_ref<bool(const Member &, TokenSpan)>;

/// Shares Run out among the Lanes of Shape. Run may start with designators.
void distribute(const Member &Shape, TokenSpan Run,
                llvm::MutableArrayRef<TokenSpan> Lanes, WholeMember TakeWhole);

/// Makes `p.count` a name, for sizes.
void nameLanes(Locals &Names, const std::string &Path, const Member &Shape,
               llvm::ArrayRef<TokenSpan> Lanes);

/// Returns an item of Argument::Fill. A lane with no tokens is zero.
Expr laneFill(const Scope &S, TokenSpan Run);

/// Returns a fill with the items in order, and then zeros, as in C.
Expr listFill(const Scope &S, const std::vector<TokenSpan> &Items);

/// Converts the integers of a value to the types of its members, as a call
/// does. One that holds a size is left to fail at run time if it does not fit.
void narrowFills(Model &File, Argument &A);

} // namespace pragmatune

#endif
