// Python's operators in terms of C++'s, which divide and round differently.
// Whatever is constant is folded. All of these throw Error for operands that do
// not fit.

#ifndef PRAGMATUNE_TOOL_T1_PYTHONARITHMETIC_H
#define PRAGMATUNE_TOOL_T1_PYTHONARITHMETIC_H

#include "runtime/plan/Expr.h"

namespace pragmatune {

/// An expression, with what is known of its values.
struct Term {
  enum class Kind { Bool, Int, Real, Text };

  static Term constant(Value V);
  static Term variable(const Parameter &Param);

  bool isConstant() const { return Code.op() == Op::Literal; }

  Expr Code;
  Kind Type = Kind::Int;
  bool NonNegative = false;
  /// A quotient of integers keeps them, so that `a % (b / c) == 0` is exact.
  std::optional<std::pair<Expr, Expr>> Ratio;
};

Term applyUnary(std::string_view Operator, const Term &A);
Term applyBinary(std::string_view Operator, const Term &A, const Term &B);
Term chooseBetween(const Term &Condition, const Term &Yes, const Term &No);
/// Nothing where Function is none of int, float, abs, floor and ceil.
std::optional<Term> convert(std::string_view Function, const Term &A);
/// Which is Op::Min or Op::Max.
Term extreme(Op Which, const std::vector<Term> &All);

} // namespace pragmatune

#endif
