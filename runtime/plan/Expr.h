// The expressions of a Plan: C++ operators over 64-bit integers and doubles.
//
// Beside the operators there are `min`, `max`, `ceil_div`, `round_up`, the
// conversions `int(X)` and `double(X)`, and `match(X, K1, V1, K2, V2, ...)`,
// which is the V of the first K that equals X. `signed(X, BITS)` and
// `unsigned(X, BITS)` wrap X to that width. An operator with an operand from
// `unsigned(X, 64)` works as on `uint64_t`, and a Value holds the bits of its
// result. A name may hold `::` and `.`,
// and is a function only before `(`. A type is written "float4", in quotes.

#ifndef PRAGMATUNE_RUNTIME_PLAN_EXPR_H
#define PRAGMATUNE_RUNTIME_PLAN_EXPR_H

#include "runtime/plan/Value.h"
#include "runtime/support/Error.h"

#include <memory>
#include <set>

namespace pragmatune {

constexpr std::size_t MaxExprDepth = 256;
constexpr std::size_t MaxExprSize = 100'000;

class SyntaxError : public Error {
public:
  SyntaxError(const std::string &Message, std::size_t Offset)
      : Error(Message), Offset(Offset) {}
  /// Where in the text the mistake is.
  std::size_t Offset;
};

enum class Op {
  Literal,
  Name,
  Negate,
  Not,
  Complement,
  Multiply,
  Divide,
  Remainder,
  Add,
  Subtract,
  ShiftLeft,
  ShiftRight,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  BitAnd,
  BitXor,
  BitOr,
  And,
  Or,
  Conditional,
  Min,
  Max,
  CeilDiv,
  RoundUp,
  ToInt,
  ToDouble,
  ToSigned,
  ToUnsigned,
  Match,
  /// Only as the whole of a fill.
  Random
};

/// An immutable tree that is cheap to copy.
class Expr {
public:
  static Expr literal(Value V);
  static Expr name(std::string Name);
  /// Throws Error past MaxExprDepth or MaxExprSize.
  static Expr apply(Op Operator, std::vector<Expr> Operands);
  /// Throws SyntaxError.
  static Expr parse(std::string_view Text);

  Op op() const;
  /// The value of a Literal, or the string of a Name.
  const Value &value() const;
  const std::vector<Expr> &operands() const;

  /// Text that parses to an expression of the same value.
  std::string str() const;
  std::set<std::string> names() const;
  Expr substitute(const std::map<std::string, Expr> &Replacements) const;

private:
  struct Node;
  explicit Expr(std::shared_ptr<const Node> Root) : Root(std::move(Root)) {}
  std::shared_ptr<const Node> Root;
};

/// Returns whether the operator gives a bool.
inline bool isTest(Op Operator) {
  return (Operator >= Op::Less && Operator <= Op::NotEqual) ||
         Operator == Op::Not || Operator == Op::And || Operator == Op::Or;
}

/// Returns whether E is a call of `signed` or of `unsigned`.
inline bool isWrap(const Expr &E) {
  return E.op() == Op::ToSigned || E.op() == Op::ToUnsigned;
}

/// Returns the casts with which C does what such a call does.
std::string castOf(const Expr &Wrap);

/// The parser behind Expr::parse, in ExprParser.cpp.
Expr parseExpr(std::string_view Text);
inline Expr Expr::parse(std::string_view Text) { return parseExpr(Text); }

} // namespace pragmatune

#endif
