// Builds expressions, working out the parts that are constant.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_TERMS_H
#define PRAGMATUNE_PRAGMAS_LOWER_TERMS_H

#include "runtime/plan/Expr.h"

#include <clang/AST/Decl.h>

namespace pragmatune {

/// Leaves an operation that faults as it is: it may never be evaluated.
Expr fold(Op Operator, std::vector<Expr> Operands);
Expr both(const Expr &A, const Expr &B);
Expr either(const Expr &A, const Expr &B);
Expr implies(const Expr &Guard, const Expr &Condition);
/// E as a bool.
Expr truth(const Expr &E);

inline bool isLiteral(const Expr &E) { return E.op() == Op::Literal; }
inline bool isLiteral(const Expr &E, const Value &V) {
  return isLiteral(E) && E.value() == V;
}
inline Expr integer(std::int64_t Number) { return Expr::literal(Number); }

/// The value of a variable or an enumerator, where Clang finds a finite number.
/// Of an unsigned type of 64 bits, it has the bits.
std::optional<Value> constantValue(const clang::NamedDecl &D);

} // namespace pragmatune

#endif
