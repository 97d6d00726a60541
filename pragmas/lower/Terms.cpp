#include "pragmas/lower/Terms.h"

#include "runtime/plan/Formula.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

#include <cmath>

using namespace clang;

namespace pragmatune {

Expr fold(Op Operator, std::vector<Expr> Operands) {
  const bool Constant =
      llvm::all_of(Operands, [](const Expr &E) { return isLiteral(E); });
  Expr Whole = Expr::apply(Operator, std::move(Operands));
  try {
    return Constant ? Expr::literal(evaluate(Whole, {})) : Whole;
  } catch (const Error &) {
    return Whole;
  }
}

Expr truth(const Expr &E) {
  return isTest(E.op()) ? E : fold(Op::NotEqual, {E, integer(0)});
}

Expr both(const Expr &A, const Expr &B) {
  if (isLiteral(A, true) || isLiteral(B, false))
    return B;
  if (isLiteral(B, true) || isLiteral(A, false))
    return A;
  return Expr::apply(Op::And, {A, B});
}

Expr implies(const Expr &Guard, const Expr &Condition) {
  return either(Guard.op() == Op::Not ? truth(Guard.operands()[0])
                                      : fold(Op::Not, {Guard}),
                Condition);
}

Expr either(const Expr &A, const Expr &B) {
  if (isLiteral(A, false) || isLiteral(B, true))
    return B;
  if (isLiteral(B, false) || isLiteral(A, true))
    return A;
  return Expr::apply(Op::Or, {A, B});
}

static std::optional<Value> bitsOf(const llvm::APSInt &Number) {
  if (Number.getBitWidth() == 64)
    return Number.getSExtValue();
  return Number.tryExtValue();
}

std::optional<Value> constantValue(const NamedDecl &D) {
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(&D)) {
    if (Enumerator->getDeclContext()->isDependentContext())
      return std::nullopt;
    return bitsOf(Enumerator->getInitVal());
  }
  const auto *Variable = dyn_cast<VarDecl>(&D);
  const clang::Expr *Init = Variable ? Variable->getInit() : nullptr;
  clang::Expr::EvalResult Result;
  if (!Init || D.isInvalidDecl() || Init->isValueDependent() ||
      !Init->EvaluateAsRValue(Result, D.getASTContext(), true))
    return std::nullopt;
  if (Result.Val.isInt() && Variable->getType()->isBooleanType())
    return Result.Val.getInt().getBoolValue();
  if (Result.Val.isInt())
    return bitsOf(Result.Val.getInt());
  if (!Result.Val.isFloat() || !Result.Val.getFloat().isFinite())
    return std::nullopt;
  llvm::APFloat Real = Result.Val.getFloat();
  // 0.1f is meant as 0.1, as it is in a clause.
  if (&Real.getSemantics() == &llvm::APFloat::IEEEsingle())
    return std::strtod(fmt::format("{}", Real.convertToFloat()).c_str(),
                       nullptr);
  bool Inexact = false;
  Real.convert(llvm::APFloat::IEEEdouble(),
               llvm::RoundingMode::NearestTiesToEven, &Inexact);
  return Real.convertToDouble();
}

} // namespace pragmatune
