#include "pragmas/lower/Bounds.h"

#include "pragmas/lower/Model.h"
#include "pragmas/lower/Terms.h"

namespace pragmatune {
namespace {

using Wide = Bounds::Wide;

constexpr Bounds OfSize{1, 40'000}, OfIndex{0, Wide(1) << 40};

Bounds hull(std::initializer_list<Wide> Values) {
  return {std::min(Values), std::max(Values)};
}

Bounds hull(const Bounds &A, const Bounds &B) {
  return hull({A.Low, A.High, B.Low, B.High});
}

Bounds ofValue(const Value &V) {
  if (std::holds_alternative<double>(V))
    return Bounds::ofType(64, true);
  const Wide Number = std::holds_alternative<std::string>(V) ? 0 : toInteger(V);
  return {Number, Number};
}

Bounds ofName(Model &File, const std::string &Name) {
  const BoundTunable *T = File.tunable(Name);
  if (!T)
    return Name == "i" ? OfIndex : OfSize;
  const auto [Known, IsNew] =
      File.ValueBounds.try_emplace(T, ofValue(T->Param.Default));
  if (IsNew)
    for (const Value &V : T->Param.Values)
      Known->second = hull(Known->second, ofValue(V));
  return Known->second;
}

Bounds product(const Bounds &A, const Bounds &B) {
  return hull({A.Low * B.Low, A.Low * B.High, A.High * B.Low, A.High * B.High});
}

/// Returns bounds for what is no larger than A, and as signed as A and B allow.
Bounds shrunk(const Bounds &A, const Bounds &B) {
  const Wide Most = std::max(-A.Low, A.High);
  return {A.Low < 0 || B.Low < 0 ? -Most : 0, Most};
}

Bounds bitwise(const Bounds &A, const Bounds &B) {
  const Bounds Both = hull(A, B);
  Wide Power = 1;
  while (Power <= Both.High || -Power > Both.Low)
    Power *= 2;
  return {Both.Low < 0 ? -Power : 0, Power - 1};
}

Bounds ofBinary(Op Operator, const Bounds &A, const Bounds &B) {
  const auto Power = [](Wide Count) {
    return Wide(1) << std::clamp<Wide>(Count, 0, 63);
  };
  switch (Operator) {
  case Op::Add:
    return {A.Low + B.Low, A.High + B.High};
  case Op::Subtract:
    return {A.Low - B.High, A.High - B.Low};
  case Op::Multiply:
    return product(A, B);
  case Op::ShiftLeft:
    return product(A, {Power(B.Low), Power(B.High)});
  case Op::ShiftRight:
    return hull({A.Low, 0, A.High / Power(B.Low)});
  case Op::Divide:
  case Op::CeilDiv:
    return shrunk(A, B);
  case Op::Remainder:
    return shrunk(B, A);
  case Op::RoundUp:
    return shrunk(ofBinary(Op::Add, shrunk(A, B), shrunk(B, A)), B);
  case Op::BitAnd:
    if (A.Low >= 0 || B.Low >= 0)
      return {0, (A.Low < 0 || (B.Low >= 0 && B.High < A.High) ? B : A).High};
    [[fallthrough]];
  default:
    return bitwise(A, B);
  }
}

} // namespace

Bounds Bounds::ofType(unsigned Bits, bool IsSigned) {
  const Wide Count = Wide(1) << Bits;
  return IsSigned ? Bounds{-Count / 2, Count / 2 - 1} : Bounds{0, Count - 1};
}

bool Bounds::fitsIn(unsigned Bits, bool IsSigned) const {
  const Bounds Type = ofType(Bits, IsSigned);
  return Low >= Type.Low && High <= Type.High;
}

Bounds boundsOf(Model &File, const Expr &E) {
  const Bounds Any = Bounds::ofType(64, true);
  // An operand that overflows has no value.
  const auto Operand = [&](std::size_t Index) {
    const Bounds Own = boundsOf(File, E.operands()[Index]);
    return Bounds{std::clamp(Own.Low, Any.Low, Any.High),
                  std::clamp(Own.High, Any.Low, Any.High)};
  };
  const auto OneOf = [&](std::size_t First, std::size_t Step) {
    Bounds All = Operand(First);
    while ((First += Step) < E.operands().size())
      All = hull(All, Operand(First));
    return All;
  };
  if (isTest(E.op()))
    return {0, 1};
  switch (E.op()) {
  case Op::Literal:
    return ofValue(E.value());
  case Op::Name:
    return ofName(File, toString(E.value()));
  case Op::Negate:
    return ofBinary(Op::Subtract, {0, 0}, Operand(0));
  case Op::Complement:
    return ofBinary(Op::Subtract, {-1, -1}, Operand(0));
  case Op::Conditional:
    return OneOf(1, 1);
  case Op::Match:
    return OneOf(2, 2);
  case Op::Min:
  case Op::Max:
    return OneOf(0, 1);
  case Op::ToSigned:
  case Op::ToUnsigned:
    if (const std::int64_t Bits = toInteger(E.operands()[1].value()); Bits < 64)
      return Bounds::ofType(Bits, E.op() == Op::ToSigned);
    return Any;
  case Op::ToInt:
  case Op::ToDouble:
    return Any;
  default:
    return ofBinary(E.op(), Operand(0), Operand(1));
  }
}

} // namespace pragmatune
