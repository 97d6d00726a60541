// How each operator is written, for parsing and for printing.

#ifndef PRAGMATUNE_RUNTIME_PLAN_OPERATORS_H
#define PRAGMATUNE_RUNTIME_PLAN_OPERATORS_H

#include "runtime/plan/Expr.h"

#include <array>

namespace pragmatune {

enum class Notation { Prefix, Infix, Call };

struct Spelling {
  Op Operator;
  Notation Form;
  std::string_view Text;
  /// Of an infix operator: higher binds tighter.
  int Precedence = 0;
  /// Of a call.
  std::size_t FewestOperands = 0, MostOperands = 0;
};

/// An infix operator stands before any other that it starts with.
inline constexpr auto Spellings = std::to_array<Spelling>({
    {Op::Negate, Notation::Prefix, "-"},
    {Op::Not, Notation::Prefix, "!"},
    {Op::Complement, Notation::Prefix, "~"},
    {Op::Multiply, Notation::Infix, "*", 10},
    {Op::Divide, Notation::Infix, "/", 10},
    {Op::Remainder, Notation::Infix, "%", 10},
    {Op::Add, Notation::Infix, "+", 9},
    {Op::Subtract, Notation::Infix, "-", 9},
    {Op::ShiftLeft, Notation::Infix, "<<", 8},
    {Op::ShiftRight, Notation::Infix, ">>", 8},
    {Op::LessEqual, Notation::Infix, "<=", 7},
    {Op::Less, Notation::Infix, "<", 7},
    {Op::GreaterEqual, Notation::Infix, ">=", 7},
    {Op::Greater, Notation::Infix, ">", 7},
    {Op::Equal, Notation::Infix, "==", 6},
    {Op::NotEqual, Notation::Infix, "!=", 6},
    {Op::And, Notation::Infix, "&&", 2},
    {Op::Or, Notation::Infix, "||", 1},
    {Op::BitAnd, Notation::Infix, "&", 5},
    {Op::BitXor, Notation::Infix, "^", 4},
    {Op::BitOr, Notation::Infix, "|", 3},
    {Op::Min, Notation::Call, "min", 0, 1, MaxExprSize},
    {Op::Max, Notation::Call, "max", 0, 1, MaxExprSize},
    {Op::CeilDiv, Notation::Call, "ceil_div", 0, 2, 2},
    {Op::RoundUp, Notation::Call, "round_up", 0, 2, 2},
    {Op::ToInt, Notation::Call, "int", 0, 1, 1},
    {Op::ToDouble, Notation::Call, "double", 0, 1, 1},
    {Op::ToSigned, Notation::Call, "signed", 0, 2, 2},
    {Op::ToUnsigned, Notation::Call, "unsigned", 0, 2, 2},
    {Op::Match, Notation::Call, "match", 0, 3, MaxExprSize},
    {Op::Random, Notation::Call, "random", 0, 2, 2},
});

/// Null for a literal, a name and the conditional operator.
constexpr const Spelling *spellingOf(Op Operator) {
  for (const Spelling &Entry : Spellings)
    if (Entry.Operator == Operator)
      return &Entry;
  return nullptr;
}

} // namespace pragmatune

#endif
