// Turns tokens into the expressions of a plan. All of it throws SourceError.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_READER_H
#define PRAGMATUNE_PRAGMAS_LOWER_READER_H

#include "pragmas/lower/Scope.h"

namespace pragmatune {

/// Run is not empty. The kinds of the operands are not checked.
TypedExpr lowerTyped(const Scope &S, TokenSpan Run);
inline Expr lower(const Scope &S, TokenSpan Run) {
  return lowerTyped(S, Run).Value;
}

/// Returns nothing where Run is empty or beyond us.
std::optional<Expr> tryLower(const Scope &S, TokenSpan Run);

enum class Wanted { Anything, Number, Integer };
/// As lower, but checks kinds, and that a constant can be worked out.
Expr lowerChecked(const Scope &S, TokenSpan Run, Wanted Kind = Wanted::Number);

/// Runs Work, and turns an Error that ends it into a SourceError at Location.
template <typename Function>
auto blame(clang::SourceLocation Location, Function Work) {
  try {
    return Work();
  } catch (const Error &Failure) {
    throw SourceError{Location, Failure.what()};
  }
}

/// Bounds the depth and the work of one lowering, through every definition that
/// it reads.
class Nesting {
public:
  Nesting(Model &File, clang::SourceLocation Location);
  Nesting(const Nesting &) = delete;
  ~Nesting() { --File.Depth; }

private:
  Model &File;
};

/// Returns whether E gives a real, where its sizes are integers.
bool isRealValued(const Model &File, const Expr &E);

} // namespace pragmatune

#endif
