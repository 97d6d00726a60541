#include "runtime/plan/FormulaBatch.h"

#include "runtime/plan/Arithmetic.h"

#include <algorithm>

namespace pragmatune {
namespace {

using arithmetic::Int;
using arithmetic::Unsigned;
using Column = FormulaBatch::Column;

/// Calls Work with Operator as a constant, if it is among Known, so that each
/// gets a loop of its own.
template <Op... Known, typename Function>
void withConstant(Op Operator, Function Work) {
  if (!((Operator == Known &&
         (Work(std::integral_constant<Op, Known>()), true)) ||
        ...))
    Work(Operator);
}

template <typename Function> void tabulate(Column &Out, Function At) {
  for (std::size_t I = 0; I < Out.size(); ++I)
    Out[I] = At(I);
}

/// The upper half of a product with the rounded-down reciprocal is the
/// quotient, or one less. Returns false where a number is negative.
bool divideByConstant(Op Operator, Column &Out, Int Divisor) {
  Int AllBits = 0;
  for (const Cell &Each : Out)
    AllBits |= Each.Int;
  if (Divisor < 1 || AllBits < 0)
    return false;
  const __uint128_t Reciprocal = UINT64_MAX / Divisor;
  withConstant<Op::Divide, Op::Remainder>(Operator, [&](auto Wanted) {
    tabulate(Out, [&](std::size_t I) {
      const auto Quotient = Int(Reciprocal * Unsigned(Out[I].Int) >> 64);
      const Int Rest = Out[I].Int - Quotient * Divisor;
      const bool IsShort = Rest >= Divisor;
      return Cell{Wanted == Op::Divide ? Quotient + IsShort
                                       : Rest - (IsShort ? Divisor : 0)};
    });
  });
  return true;
}

} // namespace

FormulaBatch::FormulaBatch(const Formula &Compiled)
    : Compiled(Compiled), Columns(Compiled.Nodes.size()) {
  // A node comes after its operands.
  for (const Node &N : Compiled.Nodes) {
    Varies.push_back(N.Operator == Op::Name ||
                     std::ranges::any_of(N.Operands, [&](std::uint32_t I) {
                       return Varies[I];
                     }));
    if (!Varies.back())
      Columns[Varies.size() - 1].fill(
          Compiled.evaluate(N, nullptr, OfConstants));
  }
}

const Column *FormulaBatch::run(std::int64_t First) {
  Fault Outcome = OfConstants;
  for (std::size_t Index = 0; Index < Columns.size(); ++Index) {
    const Node &N = Compiled.Nodes[Index];
    Column &Out = Columns[Index];
    if (N.Operator == Op::Name)
      tabulate(Out, [&](std::size_t I) { return Cell{First + Int(I)}; });
    else if (Varies[Index] && !compute(N, Out, Outcome))
      tabulate(Out, [&](std::size_t I) {
        const Cell Variable{First + Int(I)};
        return Compiled.evaluate(N, &Variable, Outcome);
      });
    if (Outcome != Fault::None)
      return nullptr;
  }
  return &Columns.back();
}

void FormulaBatch::combine(const Node &N, std::uint32_t Operand, Column &Out,
                           Fault &Outcome) const {
  const Column &Other = Columns[Operand];
  if (N.Type != Kind::Real && !Varies[Operand] &&
      (N.Operator == Op::Divide || N.Operator == Op::Remainder) &&
      divideByConstant(N.Operator, Out, Other[0].Int))
    return;
  Fault Own = Outcome;
  withConstant<Op::Add, Op::Subtract, Op::Multiply, Op::Divide, Op::Remainder,
               Op::BitAnd, Op::BitXor, Op::ShiftRight>(
      N.Operator, [&](auto Operator) {
        if (N.Type == Kind::Real)
          tabulate(Out, [&](std::size_t I) {
            return Cell{.Real = arithmetic::combine(Operator, Out[I].Real,
                                                    Other[I].Real, Own)};
          });
        else if (N.Type == Kind::Unsigned)
          tabulate(Out, [&](std::size_t I) {
            return Cell{Int(arithmetic::combine(Operator, Unsigned(Out[I].Int),
                                                Unsigned(Other[I].Int), Own))};
          });
        else
          tabulate(Out, [&](std::size_t I) {
            return Cell{
                arithmetic::combine(Operator, Out[I].Int, Other[I].Int, Own)};
          });
      });
  Outcome = Own;
}

bool FormulaBatch::compute(const Node &N, Column &Out, Fault &Outcome) const {
  const auto KindOf = [&](std::size_t I) {
    return Compiled.Nodes[N.Operands[I]].Type;
  };
  const auto Operand = [&](std::size_t I) -> const Column & {
    return Columns[N.Operands[I]];
  };
  const Column &A = Operand(0), &Last = Operand(N.Operands.size() - 1);
  const bool AreSigned =
      KindOf(0) <= Kind::Int && KindOf(N.Operands.size() - 1) <= Kind::Int;
  switch (N.Operator) {
  case Op::ToDouble:
    if (AreSigned)
      tabulate(Out, [&](std::size_t I) {
        return Cell{.Real = static_cast<double>(A[I].Int)};
      });
    return AreSigned;
  case Op::ToSigned:
  case Op::ToUnsigned:
    tabulate(Out, [&](std::size_t I) {
      return Cell{arithmetic::wrap(N.Operator, A[I].Int, Last[0].Int)};
    });
    return true;
  case Op::Conditional:
    if (KindOf(0) != Kind::Real)
      tabulate(Out, [&, &Then = Operand(1)](std::size_t I) {
        return A[I].Int ? Then[I] : Last[I];
      });
    return KindOf(0) != Kind::Real;
  case Op::And:
  case Op::Or:
    if (AreSigned)
      tabulate(Out, [&](std::size_t I) {
        return Cell{N.Operator == Op::And ? A[I].Int && Last[I].Int
                                          : A[I].Int || Last[I].Int};
      });
    return AreSigned;
  case Op::Less:
  case Op::LessEqual:
  case Op::Greater:
  case Op::GreaterEqual:
  case Op::Equal:
  case Op::NotEqual:
    if (AreSigned)
      withConstant<Op::Less, Op::Equal>(N.Operator, [&](auto Operator) {
        tabulate(Out, [&](std::size_t I) {
          return Cell{arithmetic::compare(Operator, A[I].Int, Last[I].Int)};
        });
      });
    return AreSigned;
  case Op::Negate:
  case Op::Not:
  case Op::Complement:
  case Op::ToInt:
  case Op::Match:
    return false;
  default:
    Out = A;
    for (std::size_t I = 1; I < N.Operands.size(); ++I)
      combine(N, N.Operands[I], Out, Outcome);
    return true;
  }
}

} // namespace pragmatune
