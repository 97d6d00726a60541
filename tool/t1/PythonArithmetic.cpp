#include "tool/t1/PythonArithmetic.h"

#include "runtime/plan/Formula.h"
#include "runtime/plan/Operators.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

using Kind = Term::Kind;

Term number(std::int64_t N) { return Term::constant(N); }

Term make(Op Operator, const std::vector<Term> &Operands, Kind Type,
          bool NonNegative) {
  std::vector<Expr> Codes;
  Codes.reserve(Operands.size());
  for (const Term &T : Operands)
    Codes.push_back(T.Code);
  Term Made{Expr::apply(Operator, std::move(Codes)), Type, NonNegative};
  if (std::ranges::all_of(Operands, &Term::isConstant))
    return Term::constant(evaluate(Made.Code, {}));
  return Made;
}

Kind commonKind(const std::vector<Term> &All) {
  const Kind Widest = std::ranges::max(All, {}, &Term::Type).Type;
  if (Widest == Kind::Text)
    fail("a string is no number");
  return std::max(Widest, Kind::Int);
}

/// One whose result is not negative unless an operand is.
Term plain(Op Operator, const std::vector<Term> &All) {
  return make(Operator, All, commonKind(All),
              Operator != Op::Subtract && Operator != Op::Negate &&
                  Operator != Op::Complement &&
                  std::ranges::all_of(All, &Term::NonNegative));
}

Term test(Op Operator, const std::vector<Term> &All) {
  return make(Operator, All, Kind::Bool, true);
}

Term times(const Term &A, const Term &B) {
  const auto IsOne = [](const Term &T) {
    return T.isConstant() && T.Code.value() == Value(1);
  };
  return IsOne(B) ? A : IsOne(A) ? B : plain(Op::Multiply, {A, B});
}

/// A numerator and a denominator, unless A is a real of another making.
std::optional<std::pair<Term, Term>> fractionOf(const Term &A) {
  if (A.Ratio)
    return std::pair(Term{A.Ratio->first, Kind::Int, A.NonNegative},
                     Term{A.Ratio->second, Kind::Int, A.NonNegative});
  if (A.Type > Kind::Int)
    return std::nullopt;
  return std::pair(A, number(1));
}

Term divide(const Term &A, const Term &B) {
  if (commonKind({A, B}) == Kind::Real)
    return plain(Op::Divide, {A, B});
  Term Quotient = plain(
      Op::Divide, {make(Op::ToDouble, {A}, Kind::Real, A.NonNegative), B});
  Quotient.Ratio = {A.Code, B.Code};
  return Quotient;
}

Term floorOf(const Term &A) {
  if (commonKind({A}) == Kind::Int)
    return A;
  const Term Truncated = make(Op::ToInt, {A}, Kind::Int, A.NonNegative);
  return A.NonNegative
             ? Truncated
             : plain(Op::Subtract, {Truncated, test(Op::Less, {A, Truncated})});
}

Term modulo(const Term &A, const Term &B) {
  if (commonKind({A, B}) == Kind::Int) {
    const Term Rest = plain(Op::Remainder, {A, B});
    return A.NonNegative && B.NonNegative
               ? Rest
               : plain(Op::Remainder, {plain(Op::Add, {Rest, B}), B});
  }
  const auto X = fractionOf(A), Y = fractionOf(B);
  if (!X || !Y)
    return plain(Op::Subtract, {A, times(B, floorOf(divide(A, B)))});
  return divide(modulo(times(X->first, Y->second), times(Y->first, X->second)),
                times(X->second, Y->second));
}

Term floorDivide(const Term &A, const Term &B) {
  if (commonKind({A, B}) == Kind::Real)
    return floorOf(divide(A, B));
  return plain(Op::Divide, {A.NonNegative && B.NonNegative
                                ? A
                                : plain(Op::Subtract, {A, modulo(A, B)}),
                            B});
}

Term power(const Term &A, const Term &B) {
  constexpr std::int64_t MostFactors = 64;
  commonKind({A, B});
  const bool Natural = B.Type != Kind::Real && B.NonNegative;
  if (Natural && A.isConstant() && A.Code.value() == Value(2))
    return plain(Op::ShiftLeft, {number(1), B});
  if (Natural && B.isConstant() && toInteger(B.Code.value()) <= MostFactors) {
    Term Product = number(1);
    for (std::int64_t I = toInteger(B.Code.value()); I > 0; --I)
      Product = times(Product, A);
    return Product;
  }
  if (!A.isConstant() || !B.isConstant())
    fail("a power needs the base 2, or a small whole constant as its exponent");
  const double Result =
      std::pow(toReal(A.Code.value()), toReal(B.Code.value()));
  if (!std::isfinite(Result) || (Natural && A.Type != Kind::Real))
    fail("the power is out of range");
  return Term::constant(Result);
}

Term compare(Op Operator, const Term &A, const Term &B) {
  const bool IsEquality = Operator == Op::Equal || Operator == Op::NotEqual;
  if (IsEquality && (A.Type == Kind::Text) != (B.Type == Kind::Text))
    return Term::constant(Operator == Op::NotEqual);
  if (!IsEquality)
    commonKind({A, B});
  if (IsEquality && A.Ratio && B.isConstant() && toReal(B.Code.value()) == 0)
    return test(Operator, {fractionOf(A)->first, number(0)});
  return test(Operator, {A, B});
}

/// `and` and `or` give one of their operands.
Term logical(bool IsAnd, const Term &A, const Term &B) {
  if (A.Type == Kind::Bool && B.Type == Kind::Bool && !A.isConstant())
    return test(IsAnd ? Op::And : Op::Or, {A, B});
  return IsAnd ? chooseBetween(A, B, A) : chooseBetween(A, A, B);
}

} // namespace

Term Term::constant(Value V) {
  constexpr std::array Kinds{Kind::Int, Kind::Real, Kind::Bool, Kind::Text};
  const Kind Type = Kinds.at(V.index());
  const bool NonNegative = Type != Kind::Text && toReal(V) >= 0;
  return {Expr::literal(std::move(V)), Type, NonNegative};
}

Term Term::variable(const Parameter &Param) {
  return {Expr::name(Param.Name), constant(Param.Values[0]).Type,
          std::ranges::all_of(Param.Values, [](const Value &V) {
            return constant(V).NonNegative;
          })};
}

Term applyUnary(std::string_view Operator, const Term &A) {
  if (commonKind({A}) == Kind::Real && Operator == "~")
    fail("'~' needs an integer");
  if (Operator == "not")
    return test(Op::Not, {A});
  return Operator == "+"
             ? A
             : plain(Operator == "-" ? Op::Negate : Op::Complement, {A});
}

Term applyBinary(std::string_view Operator, const Term &A, const Term &B) {
  if (Operator == "and" || Operator == "or")
    return logical(Operator == "and", A, B);
  using Function = Term (*)(const Term &, const Term &);
  static const std::map<std::string_view, Function> Special = {
      {"/", divide}, {"//", floorDivide}, {"%", modulo}, {"**", power}};
  if (const auto Found = Special.find(Operator); Found != Special.end())
    return Found->second(A, B);
  const Op Same = std::ranges::find_if(Spellings, [&](const Spelling &S) {
                    return S.Form == Notation::Infix && S.Text == Operator;
                  })->Operator;
  if (Same >= Op::Less && Same <= Op::NotEqual)
    return compare(Same, A, B);
  if (Same >= Op::ShiftLeft && commonKind({A, B}) == Kind::Real)
    fail("'{}' needs integers", Operator);
  return plain(Same, {A, B});
}

Term chooseBetween(const Term &Condition, const Term &Yes, const Term &No) {
  commonKind({Condition});
  if (Condition.isConstant())
    return toReal(Condition.Code.value()) != 0 ? Yes : No;
  return make(Op::Conditional, {Condition, Yes, No},
              Yes.Type == No.Type ? Yes.Type : commonKind({Yes, No}),
              Yes.NonNegative && No.NonNegative);
}

std::optional<Term> convert(std::string_view Function, const Term &A) {
  if (Function == "int" || Function == "float") {
    commonKind({A});
    return Function == "int"
               ? make(Op::ToInt, {A}, Kind::Int, A.NonNegative)
               : make(Op::ToDouble, {A}, Kind::Real, A.NonNegative);
  }
  if (Function == "abs") {
    Term Magnitude = extreme(Op::Max, {A, applyUnary("-", A)});
    Magnitude.NonNegative = true;
    return Magnitude;
  }
  if (Function == "floor")
    return floorOf(A);
  if (Function != "ceil")
    return std::nullopt;
  if (A.Ratio && A.NonNegative)
    return plain(Op::CeilDiv, {fractionOf(A)->first, fractionOf(A)->second});
  return applyUnary("-", floorOf(applyUnary("-", A)));
}

Term extreme(Op Which, const std::vector<Term> &All) {
  if (All.empty())
    fail("there is nothing to choose from");
  return plain(Which, All);
}

} // namespace pragmatune
