#include "runtime/plan/Formula.h"

#include "runtime/plan/Arithmetic.h"
#include "runtime/plan/Operators.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <deque>
#include <mutex>

namespace pragmatune {
namespace {

std::mutex TypeNamesLock;
std::deque<std::string> &typeNames() {
  static std::deque<std::string> Names;
  return Names;
}

} // namespace

Cell toCell(const Value &V) {
  if (const auto *Real = std::get_if<double>(&V))
    return {.Real = *Real};
  const auto *Type = std::get_if<std::string>(&V);
  if (!Type)
    return {.Int = toInteger(V)};
  const std::lock_guard Guard(TypeNamesLock);
  const std::size_t Index =
      std::ranges::find(typeNames(), *Type) - typeNames().begin();
  if (Index == typeNames().size())
    typeNames().push_back(*Type);
  return {.Int = static_cast<std::int64_t>(Index)};
}

std::string_view describe(Fault F) {
  constexpr std::string_view Texts[] = {"no fault", "division by zero",
                                        "overflow", "a value with no match"};
  return Texts[static_cast<int>(F)];
}

class Formula::Binder {
public:
  using Index = std::uint32_t;

  Index bind(const Expr &E) {
    if (E.op() == Op::Literal)
      return constant(E.value());
    if (E.op() == Op::Name)
      return name(std::get<std::string>(E.value()));
    Node Result{.Operator = E.op()};
    for (const Expr &Operand : E.operands())
      Result.Operands.push_back(bind(Operand));
    Result.Type = typeOperands(Result);
    return add(std::move(Result));
  }

  std::vector<Node> &Nodes;
  const Bindings &Constants;
  const std::vector<Variable> &Variables;

private:
  static Kind kindOf(const Value &V) {
    constexpr Kind ByIndex[] = {Kind::Int, Kind::Real, Kind::Bool, Kind::Type};
    return ByIndex[V.index()];
  }

  Index add(Node N) {
    Nodes.push_back(std::move(N));
    return Nodes.size() - 1;
  }

  Index constant(const Value &V) {
    return add({Op::Literal, kindOf(V), toCell(V)});
  }

  Index name(const std::string &Name) {
    const auto Found = std::ranges::find(Variables, Name, &Variable::Name);
    if (Found != Variables.end())
      return add({Op::Name, kindOf(Found->Example),
                  Cell{.Int = Found - Variables.begin()}});
    if (const auto Known = Constants.find(Name); Known != Constants.end())
      return constant(Known->second);
    std::vector<std::string> Names;
    for (const auto &[Constant, Unused] : Constants)
      Names.push_back(Constant);
    for (const Variable &Candidate : Variables)
      Names.push_back(Candidate.Name);
    fail("unknown name '{}'{}", Name, didYouMean(Name, Names));
  }

  /// Gives every Step-th operand from First the same kind, and returns it.
  Kind unify(Node &N, std::size_t First = 0, std::size_t Step = 1) {
    std::vector<Index *> Chosen;
    for (std::size_t I = First; I < N.Operands.size(); I += Step)
      Chosen.push_back(&N.Operands[I]);
    return unify(Chosen);
  }

  Kind unify(const std::vector<Index *> &Operands) {
    Kind Common = Kind::Bool;
    for (const Index *Operand : Operands)
      Common = std::max(Common, Nodes[*Operand].Type);
    for (Index *Operand : Operands) {
      if (Nodes[*Operand].Type == Common || Common < Kind::Real)
        continue;
      if (Common == Kind::Type)
        fail("a type and a number cannot be mixed");
      *Operand = add({Op::ToDouble, Kind::Real, {}, {*Operand}});
    }
    return Common;
  }

  void require(const Node &N, Index Operand, Kind Most) const {
    if (Nodes[Operand].Type <= Most)
      return;
    const Spelling *Written = spellingOf(N.Operator);
    fail("'{}' needs {}", Written ? Written->Text : "?",
         Most == Kind::Unsigned ? "integers" : "numbers, not types");
  }

  void requireAll(const Node &N, Kind Most) const {
    for (const Index Operand : N.Operands)
      require(N, Operand, Most);
  }

  Kind typeOperands(Node &N) {
    switch (N.Operator) {
    case Op::Random:
      fail("'random' must be the whole of a fill");
    case Op::Equal:
    case Op::NotEqual:
      unify(N);
      return Kind::Bool;
    case Op::Conditional:
      require(N, N.Operands[0], Kind::Real);
      return unify(N, 1);
    case Op::Match: {
      std::vector<Index *> Keys = {N.Operands.data()};
      for (std::size_t I = 1; I < N.Operands.size(); I += 2)
        Keys.push_back(&N.Operands[I]);
      unify(Keys);
      return unify(N, 2, 2);
    }
    case Op::ToSigned:
    case Op::ToUnsigned:
      return typeWrap(N);
    case Op::ShiftLeft:
    case Op::ShiftRight:
      requireAll(N, Kind::Unsigned);
      return std::max(Nodes[N.Operands[0]].Type, Kind::Int);
    case Op::Complement:
    case Op::Remainder:
    case Op::BitAnd:
    case Op::BitXor:
    case Op::BitOr:
    case Op::CeilDiv:
    case Op::RoundUp:
      requireAll(N, Kind::Unsigned);
      return std::max(unify(N), Kind::Int);
    default:
      requireAll(N, Kind::Real);
      return typeNumericOperands(N);
    }
  }

  Kind typeWrap(const Node &N) const {
    requireAll(N, Kind::Unsigned);
    const Node &Width = Nodes[N.Operands[1]];
    const std::int64_t Bits =
        Width.Operator == Op::Literal ? Width.Payload.Int : 0;
    if (Bits != 8 && Bits != 16 && Bits != 32 && Bits != 64)
      fail("'{}' needs a width of 8, 16, 32 or 64",
           spellingOf(N.Operator)->Text);
    return N.Operator == Op::ToUnsigned && Bits == 64 ? Kind::Unsigned
                                                      : Kind::Int;
  }

  Kind typeNumericOperands(Node &N) {
    switch (N.Operator) {
    case Op::Not:
    case Op::And:
    case Op::Or:
      return Kind::Bool;
    case Op::Less:
    case Op::LessEqual:
    case Op::Greater:
    case Op::GreaterEqual:
      unify(N);
      return Kind::Bool;
    case Op::ToInt:
      return Kind::Int;
    case Op::ToDouble:
      return Kind::Real;
    default:
      return std::max(unify(N), Kind::Int);
    }
  }
};

Formula::Formula(const Expr &E, const Bindings &Constants,
                 const std::vector<Variable> &Variables)
    : Original(E) {
  Binder{Nodes, Constants, Variables}.bind(E);
}

Cell Formula::evaluate(const Node &N, const Cell *Variables,
                       Fault &Outcome) const {
  using namespace arithmetic;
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
  const bool FirstIsUnsigned = Nodes[N.Operands[0]].Type == Kind::Unsigned;
  const auto Compare = [&](Op Operator, Cell A, Cell B) {
    if (Real)
      return compare(Operator, A.Real, B.Real);
    return FirstIsUnsigned || Nodes[N.Operands[1]].Type == Kind::Unsigned
               ? compare<Unsigned>(Operator, A.Int, B.Int)
               : compare(Operator, A.Int, B.Int);
  };

  Cell First = Operand(0);
  switch (N.Operator) {
  case Op::Negate:
    if (FirstIsUnsigned)
      return {Int(-Unsigned(First.Int))};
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
    if (FirstIsUnsigned)
      return {.Real = static_cast<double>(Unsigned(First.Int))};
    return Real ? First : Cell{.Real = static_cast<double>(First.Int)};
  case Op::ToSigned:
  case Op::ToUnsigned:
    return {wrap(N.Operator, First.Int, Operand(1).Int)};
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
      else if (N.Type == Kind::Unsigned)
        First.Int = Int(combine(N.Operator, Unsigned(First.Int),
                                Unsigned(Operand(I).Int), Outcome));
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

Value Formula::value(const Cell *Variables) const {
  Fault Outcome = Fault::None;
  const Cell Result = run(Variables, Outcome);
  if (Outcome != Fault::None)
    fail("{} in '{}'", describe(Outcome), Original.str());
  switch (Nodes.back().Type) {
  case Kind::Bool:
    return Result.Int != 0;
  case Kind::Int:
  case Kind::Unsigned:
    return Result.Int;
  case Kind::Real:
    return Result.Real;
  case Kind::Type:
    break;
  }
  const std::lock_guard Guard(TypeNamesLock);
  return typeNames()[Result.Int];
}

Value evaluate(const Expr &E, const Bindings &Names) {
  return Formula(E, Names, {}).value(nullptr);
}

Value evaluate(const ExprText &Text, const Bindings &Names) {
  return evaluate(Expr::parse(Text), Names);
}

} // namespace pragmatune
