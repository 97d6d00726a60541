// Finds what a name in an expression stands for. All of it throws SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_NAMES_H
#define PRAGMATUNE_PRAGMAS_LOWER_NAMES_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// At most one member is set.
struct Meaning {
  const Local *Given = nullptr;
  const ClauseItem *Let = nullptr;
  const BoundTunable *Tuned = nullptr;
  /// A constant or a type of the user's.
  const Declaration *Declared = nullptr;
};

/// Macros that are no tunables have been expanded, and are not found.
Meaning lookUp(const Scope &S, const Token &Name);
bool hidesMacro(const Scope &S, const Token &Name);

/// Returns the enumerator that Name stands for, the user's or a library's, with
/// a name for it that is valid wherever the enumerator is.
std::optional<std::pair<std::string, const clang::EnumConstantDecl *>>
enumeratorNamed(const Scope &S, const Token &Name);

TypedExpr valueOf(const Scope &S, const Token &Name);
TypedExpr valueOf(const BoundTunable &T);
/// Nothing where only Clang can evaluate the call.
std::optional<TypedExpr> call(const Scope &S, const Token &Name,
                              TokenSpan Inner);
/// Throws where nothing has this name.
void requireKnown(const Scope &S, const Token &Name);

/// Whether `Name.x` is a name of its own, as `device.warp_size` is.
bool hasMembers(const Scope &S, const std::string &Name);

} // namespace pragmatune

#endif
