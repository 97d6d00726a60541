// C++'s integer types on top of a plan's expressions, which have 64 bits and a
// sign. An expression gets a `signed` or an `unsigned` only where a value may
// leave its type, so most stay as they were written.
//
// A signed operation that overflows its type is undefined in C++, and keeps all
// 64 bits here, so that `1 << 40` serves as a size.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_INTEGERS_H
#define PRAGMATUNE_PRAGMAS_LOWER_INTEGERS_H

#include "pragmas/lower/Model.h"

namespace pragmatune {

/// An expression and its type after promotion. An UnsignedLong holds its bits,
/// so the largest look negative. What is no integer has the type Int.
struct TypedExpr {
  Expr Value;
  IntegerType Type = IntegerType::Int;
};

/// Returns the type to which C++ promotes a value of Type.
IntegerType promotedType(clang::QualType Type);

/// Applies an operator or a built-in function, with C++'s conversions.
TypedExpr operate(Model &File, Op Operator, std::vector<TypedExpr> Operands);

/// Returns T as a value of Type. Reals are doubles, and a type that is not
/// arithmetic leaves T alone.
TypedExpr convert(Model &File, const TypedExpr &T, clang::QualType Type);

/// Returns E cut to an integer of that width, if it may not fit in one.
Expr narrow(Model &File, const Expr &E, unsigned Bits, bool IsSigned);

} // namespace pragmatune

#endif
