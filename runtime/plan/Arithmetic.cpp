// Evaluates a Formula as C++ would, with a fault in place of undefined
// behaviour.

#include "runtime/plan/Formula.h"

#include <cmath>
#include <limits>

namespace pragmatune {
namespace {

using Int = std::int64_t;

/// The first fault stands: later ones may only follow from its made-up value.
Int raise(Fault &Outcome, Fault Cause) {
  if (Outcome == Fault::None)
    Outcome = Cause;
  return 0;
}

template <typename Number> bool compare(Op Operator, Number A, Number B) {
  switch (Operator) {
  case Op::Less:
    return A < B;
  case Op::LessEqual:
    return A <= B;
  case Op::Greater:
    return A > B;
  case Op::GreaterEqual:
    return A >= B;
  case Op::Equal:
    return A == B;
  default:
    return A != B;
  }
}

Int divide(Op Operator, Int A, Int B, Fault &Outcome) {
  if (B == 0)
    return raise(Outcome, Fault::DivisionByZero);
  if (A == std::numeric_limits<Int>::min() && B == -1)
    return raise(Outcome, Fault::Overflow);
  if (Operator == Op::Remainder)
    return A % B;
  const bool RoundsUp = Operator != Op::Divide && A % B && (A < 0) == (B < 0);
  return A / B + RoundsUp;
}

Int combine(Op Operator, Int A, Int B, Fault &Outcome) {
  Int Result = 0;
  bool Overflows = false;
  switch (Operator) {
  case Op::Multiply:
    Overflows = __builtin_mul_overflow(A, B, &Result);
    break;
  case Op::Add:
    Overflows = __builtin_add_overflow(A, B, &Result);
    break;
  case Op::Subtract:
    Overflows = __builtin_sub_overflow(A, B, &Result);
    break;
  case Op::ShiftLeft:
    Overflows = B < 0 || B > 63 ||
                __builtin_mul_overflow(A, std::uint64_t(1) << B, &Result);
    break;
  case Op::ShiftRight:
    return B < 0 || B > 63 ? raise(Outcome, Fault::Overflow) : A >> B;
  case Op::RoundUp:
    return combine(Op::Multiply, divide(Operator, A, B, Outcome), B, Outcome);
  case Op::BitAnd:
    return A & B;
  case Op::BitXor:
    return A ^ B;
  case Op::BitOr:
    return A | B;
  case Op::Min:
    return std::min(A, B);
  case Op::Max:
    return std::max(A, B);
  default:
    return divide(Operator, A, B, Outcome);
  }
  return Overflows ? raise(Outcome, Fault::Overflow) : Result;
}

double combine(Op Operator, double A, double B, Fault &Outcome) {
  double Result = 0;
  switch (Operator) {
  case Op::Multiply:
    Result = A * B;
    break;
  case Op::Add:
    Result = A + B;
    break;
  case Op::Subtract:
    Result = A - B;
    break;
  case Op::Min:
    return std::min(A, B);
  case Op::Max:
    return std::max(A, B);
  default:
    Result = B == 0 ? raise(Outcome, Fault::DivisionByZero) : A / B;
  }
  return std::isfinite(Result) ? Result : raise(Outcome, Fault::Overflow);
}

} // namespace

Cell Formula::evaluate(const Node &N, const Cell *Variables,
                       Fault &Outcome) const {
  if (N.Operator == Op::Literal)
    return N.Payload;
  if (N.Operator == Op::Name)
    return Variables[N.Payload.Int];

  const auto Operand = [&](std::size_t I) {
    return evaluate(Nodes[N.Operands[I]], Variables, Outcome);
  };
  const auto Holds = [&](Cell C, std::size_t I) {
    return Nodes[N.Operands[I]].Type == Kind::Real ? C.Real != 0 : C.Int != 0;
  };
  const bool Real = Nodes[N.Operands[0]].Type == Kind::Real;
  const auto Compare = [&](Op Operator, Cell A, Cell B) {
    return Real ? compare(Operator, A.Real, B.Real)
                : compare(Operator, A.Int, B.Int);
  };

  Cell First = Operand(0);
  switch (N.Operator) {
  case Op::Negate:
    return Real ? Cell{.Real = -First.Real}
                : Cell{combine(Op::Subtract, Int(0), First.Int, Outcome)};
  case Op::Not:
    return {!Holds(First, 0)};
  case Op::Complement:
    return {~First.Int};
  case Op::And:
    return {Holds(First, 0) && Holds(Operand(1), 1)};
  case Op::Or:
    return {Holds(First, 0) || Holds(Operand(1), 1)};
  case Op::Conditional:
    return Operand(Holds(First, 0) ? 1 : 2);
  case Op::ToInt:
    if (!Real)
      return First;
    return {fitsInteger(First.Real) ? static_cast<Int>(First.Real)
                                    : raise(Outcome, Fault::Overflow)};
  case Op::ToDouble:
    return Real ? First : Cell{.Real = static_cast<double>(First.Int)};
  case Op::Match:
    for (std::size_t I = 1; I + 1 < N.Operands.size(); I += 2)
      if (Compare(Op::Equal, First, Operand(I)))
        return Operand(I + 1);
    return {raise(Outcome, Fault::NoMatch)};
  case Op::Less:
  case Op::LessEqual:
  case Op::Greater:
  case Op::GreaterEqual:
  case Op::Equal:
  case Op::NotEqual:
    return {Compare(N.Operator, First, Operand(1))};
  default:
    for (std::size_t I = 1; I < N.Operands.size(); ++I)
      if (Real)
        First.Real = combine(N.Operator, First.Real, Operand(I).Real, Outcome);
      else
        First.Int = combine(N.Operator, First.Int, Operand(I).Int, Outcome);
    return First;
  }
}

Cell Formula::run(const Cell *Variables, Fault &Outcome) const {
  return evaluate(Nodes.back(), Variables, Outcome);
}

bool Formula::test(const Cell *Variables, Fault &Outcome) const {
  const Cell Result = run(Variables, Outcome);
  return isReal() ? Result.Real != 0 : Result.Int != 0;
}

} // namespace pragmatune
