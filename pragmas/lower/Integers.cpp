#include "pragmas/lower/Integers.h"

#include "pragmas/lower/Bounds.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/MeasuredNames.h"

#include <clang/AST/Decl.h>

using namespace clang;

namespace pragmatune {
namespace {

bool mayBeReal(const Model &File, const Expr &E) {
  if (E.op() == Op::Name) {
    const BoundTunable *T = File.tunable(toString(E.value()));
    return T ? std::holds_alternative<double>(T->Param.Default)
             : isMeasuredName(E.str());
  }
  if (isLiteral(E))
    return std::holds_alternative<double>(E.value());
  if (E.op() == Op::ToDouble || E.op() == Op::ToInt || isTest(E.op()))
    return E.op() == Op::ToDouble;
  return llvm::any_of(
      llvm::drop_begin(E.operands(), E.op() == Op::Conditional),
      [&](const Expr &Operand) { return mayBeReal(File, Operand); });
}

bool isUnsigned(IntegerType Type) {
  return Type == IntegerType::Unsigned || Type == IntegerType::UnsignedLong;
}

Expr wrap(const Expr &E, unsigned Bits, bool IsSigned) {
  return Expr::apply(IsSigned ? Op::ToSigned : Op::ToUnsigned,
                     {E, integer(Bits)});
}

/// Returns the value of E where it has no names and does not fault.
Expr evaluated(const Expr &E) try {
  return E.names().empty() ? Expr::literal(evaluate(E, {})) : E;
} catch (const Error &) {
  return E;
}

bool mayHaveTopBit(Model &File, const Expr &E) {
  return boundsOf(File, E).Low < 0;
}

Expr toDouble(Model &File, const TypedExpr &T) {
  const bool MayBeHuge =
      T.Type == IntegerType::UnsignedLong && mayHaveTopBit(File, T.Value);
  return evaluated(Expr::apply(
      Op::ToDouble, {MayBeHuge ? wrap(T.Value, 64, false) : T.Value}));
}

/// An `int` constant that has outgrown its type goes on as a `long`.
IntegerType typeOf(const TypedExpr &T) {
  const auto *Number = isLiteral(T.Value)
                           ? std::get_if<std::int64_t>(&T.Value.value())
                           : nullptr;
  return T.Type == IntegerType::Int && Number && !llvm::isInt<32>(*Number)
             ? IntegerType::Long
             : T.Type;
}

/// Returns whether the operator gives the same bits with and without a sign.
bool ignoresSign(Op Operator) {
  return llvm::is_contained({Op::Negate, Op::Complement, Op::Multiply, Op::Add,
                             Op::Subtract, Op::ShiftLeft, Op::Equal,
                             Op::NotEqual, Op::BitAnd, Op::BitXor, Op::BitOr,
                             Op::Conditional},
                            Operator);
}

/// Operands have the unsigned Type already, apart from the count of a shift.
Expr operateUnsigned(Model &File, Op Operator, std::vector<Expr> Operands,
                     IntegerType Type) {
  const bool IsLong = Type == IntegerType::UnsignedLong;
  const Expr Plain = Expr::apply(Operator, Operands);
  const bool MindsTopBit =
      IsLong && !ignoresSign(Operator) &&
      llvm::any_of(Operands, std::bind_front(mayHaveTopBit, std::ref(File)));
  if (!MindsTopBit && boundsOf(File, Plain).fitsIn(64, true))
    return IsLong ? fold(Operator, Operands)
                  : narrow(File, fold(Operator, Operands), 32, false);
  for (Expr &Operand : Operands)
    Operand = wrap(Operand, 64, false);
  const Expr Wide = Expr::apply(Operator, std::move(Operands));
  return evaluated(isTest(Operator) ? Wide
                                    : wrap(Wide, IsLong ? 64 : 32, IsLong));
}

} // namespace

IntegerType promotedType(QualType Type) {
  Type = Type.getNonReferenceType();
  if (const EnumDecl *Enum = Type->getAsEnumDecl())
    Type = Enum->isScoped() ? Enum->getIntegerType() : Enum->getPromotionType();
  const auto *BuiltIn = Type.isNull() ? nullptr : Type->getAs<BuiltinType>();
  switch (BuiltIn ? BuiltIn->getKind() : BuiltinType::Int) {
  case BuiltinType::UInt:
  case BuiltinType::Char32:
    return IntegerType::Unsigned;
  case BuiltinType::Long:
  case BuiltinType::LongLong:
    return IntegerType::Long;
  case BuiltinType::ULong:
  case BuiltinType::ULongLong:
    return IntegerType::UnsignedLong;
  default:
    return IntegerType::Int;
  }
}

Expr narrow(Model &File, const Expr &E, unsigned Bits, bool IsSigned) {
  return Bits >= 64 || mayBeReal(File, E) ||
                 boundsOf(File, E).fitsIn(Bits, IsSigned)
             ? E
             : evaluated(wrap(E, Bits, IsSigned));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Converted changes it.
TypedExpr operate(Model &File, Op Operator, std::vector<TypedExpr> Operands) {
  MutableArrayRef<TypedExpr> Converted = Operands;
  if (Operator == Op::Not || Operator == Op::And || Operator == Op::Or)
    Converted = {};
  else if (Operator == Op::Conditional)
    Converted = Converted.drop_front();
  else if (Operator == Op::ShiftLeft || Operator == Op::ShiftRight)
    Converted = Converted.take_front();

  IntegerType Type = IntegerType::Int;
  for (const TypedExpr &Operand : Converted)
    Type = std::max(Type, typeOf(Operand));
  const bool IsReal = Type != IntegerType::Int &&
                      llvm::any_of(Converted, [&](const TypedExpr &Operand) {
                        return mayBeReal(File, Operand.Value);
                      });
  for (TypedExpr &Operand : Converted)
    if (IsReal && Operand.Type == IntegerType::UnsignedLong &&
        mayHaveTopBit(File, Operand.Value))
      Operand.Value = toDouble(File, Operand);
    else if (!IsReal && Type == IntegerType::Unsigned && Operand.Type != Type)
      Operand.Value = narrow(File, Operand.Value, 32, false);

  std::vector<Expr> Values;
  Values.reserve(Operands.size());
  for (const TypedExpr &Operand : Operands)
    Values.push_back(Operand.Value);
  return {IsReal || !isUnsigned(Type)
              ? fold(Operator, std::move(Values))
              : operateUnsigned(File, Operator, std::move(Values), Type),
          IsReal || isTest(Operator) ? IntegerType::Int : Type};
}

TypedExpr convert(Model &File, const TypedExpr &T, QualType Type) {
  Type = Type.getNonReferenceType();
  if (Type->isBooleanType())
    return {truth(T.Value)};
  if (Type->isRealFloatingType())
    return {toDouble(File, T)};
  if (!Type->isIntegralOrEnumerationType())
    return T;
  const Expr Whole = isLiteral(T.Value) || mayBeReal(File, T.Value)
                         ? fold(Op::ToInt, {T.Value})
                         : T.Value;
  return {narrow(File, Whole, File.parse().context().getTypeSize(Type),
                 Type->isSignedIntegerOrEnumerationType()),
          promotedType(Type)};
}

} // namespace pragmatune
