// The operators of a Formula as C++ has them, with a fault in place of
// undefined behaviour. They are inline, since counting a space runs them many
// times.

#ifndef PRAGMATUNE_RUNTIME_PLAN_ARITHMETIC_H
#define PRAGMATUNE_RUNTIME_PLAN_ARITHMETIC_H

#include "runtime/plan/Formula.h"

#include <cmath>
#include <limits>

namespace pragmatune::arithmetic {

using Int = std::int64_t;
using Unsigned = std::uint64_t;

/// The first fault stands: later ones may only follow from its made-up value.
inline Int raise(Fault &Outcome, Fault Cause) {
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

inline Int divide(Op Operator, Int A, Int B, Fault &Outcome) {
  if (B == 0)
    return raise(Outcome, Fault::DivisionByZero);
  if (A == std::numeric_limits<Int>::min() && B == -1)
    return raise(Outcome, Fault::Overflow);
  if (Operator == Op::Remainder)
    return A % B;
  const bool RoundsUp = Operator != Op::Divide && A % B && (A < 0) == (B < 0);
  return A / B + RoundsUp;
}

inline Int combine(Op Operator, Int A, Int B, Fault &Outcome) {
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

inline Unsigned combine(Op Operator, Unsigned A, Unsigned B, Fault &Outcome) {
  switch (Operator) {
  case Op::Multiply:
    return A * B;
  case Op::Add:
    return A + B;
  case Op::Subtract:
    return A - B;
  case Op::ShiftLeft:
    return B > 63 ? raise(Outcome, Fault::Overflow) : A << B;
  case Op::ShiftRight:
    return B > 63 ? raise(Outcome, Fault::Overflow) : A >> B;
  case Op::Min:
    return std::min(A, B);
  case Op::Max:
    return std::max(A, B);
  case Op::BitAnd:
  case Op::BitXor:
  case Op::BitOr:
    return combine(Operator, Int(A), Int(B), Outcome);
  default:
    if (B == 0)
      return raise(Outcome, Fault::DivisionByZero);
    if (Operator == Op::Divide || Operator == Op::Remainder)
      return Operator == Op::Divide ? A / B : A % B;
    return (A / B + (A % B != 0)) * (Operator == Op::RoundUp ? B : 1);
  }
}

/// Returns the low Bits of A, which are from 1 to 64, as a number.
inline Int wrap(Op Operator, Int A, Int Bits) {
  const Unsigned Top = Unsigned(A) << (64 - Bits);
  return Operator == Op::ToSigned ? Int(Top) >> (64 - Bits)
                                  : Int(Top >> (64 - Bits));
}

inline double combine(Op Operator, double A, double B, Fault &Outcome) {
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

} // namespace pragmatune::arithmetic

#endif
