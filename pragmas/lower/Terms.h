// Builds expressions, working out the parts that are constant.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_TERMS_H
#define PRAGMATUNE_PRAGMAS_LOWER_TERMS_H

#include "runtime/plan/Expr.h"

#include <clang/AST/Type.h>

namespace pragmatune {

struct Model;

/// Leaves an operation that faults as it is: it may never be evaluated.
Expr fold(Op Operator, std::vector<Expr> Operands);
Expr both(const Expr &A, const Expr &B);
Expr either(const Expr &A, const Expr &B);
/// E as a bool.
Expr truth(const Expr &E);
/// E as a value of Type, except that integers keep 64 bits and reals are
/// doubles. Other types leave it alone.
Expr convert(const Model &File, const Expr &E, clang::QualType Type);

inline bool isLiteral(const Expr &E) { return E.op() == Op::Literal; }
inline bool isLiteral(const Expr &E, const Value &V) {
  return isLiteral(E) && E.value() == V;
}
inline Expr integer(std::int64_t Number) { return Expr::literal(Number); }

/// The value of a variable or an enumerator, where Clang finds a finite number.
std::optional<Value> constantValue(const clang::NamedDecl &D);

} // namespace pragmatune

#endif
