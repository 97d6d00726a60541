#include "tool/t1/PythonWriter.h"

#include "runtime/plan/Formula.h"
#include "runtime/plan/Operators.h"
#include "runtime/support/Text.h"

#include <algorithm>
#include <fmt/format.h>

namespace pragmatune {
namespace {

/// In rising order of what is known.
enum class Sign { Any, NonNegative, Positive };

Sign signOf(const Value &V) {
  if (std::holds_alternative<std::string>(V) || toReal(V) < 0)
    return Sign::Any;
  return toReal(V) > 0 ? Sign::Positive : Sign::NonNegative;
}

class Writer {
public:
  explicit Writer(const std::vector<Parameter> &Parameters) {
    for (const Parameter &Param : Parameters) {
      Variables.push_back({Param.Name, Param.Default});
      Sign &Own = Signs[Param.Name] = Sign::Positive;
      for (const Value &V : Param.Values)
        Own = std::min(Own, signOf(V));
    }
  }

  std::string write(const Expr &E) const {
    constexpr std::size_t Longest = 1 << 20;
    std::string Text = spell(E);
    if (Text.size() > Longest)
      fail("an expression takes more than {} characters in Python", Longest);
    return Text;
  }

  /// What must hold for E to divide by no zero, or "".
  std::string guard(const Expr &E) const {
    const std::vector<Expr> &Of = E.operands();
    std::vector<std::string> All;
    for (std::size_t I = 0; I < Of.size(); ++I) {
      const std::string Own = guard(Of[I]);
      const bool Lazy = I > 0 && (E.op() == Op::And || E.op() == Op::Or ||
                                  E.op() == Op::Conditional);
      if (!Own.empty())
        All.push_back(
            !Lazy ? Own
                  : fmt::format("({}{} or {})",
                                I == 1 && E.op() != Op::Or ? "not " : "",
                                operand(Of[0]), Own));
    }
    if ((E.op() == Op::Divide || E.op() == Op::Remainder ||
         E.op() == Op::CeilDiv || E.op() == Op::RoundUp) &&
        sign(Of[1]) != Sign::Positive)
      All.push_back(operand(Of[1]) + " != 0");
    return fmt::to_string(fmt::join(All, " and "));
  }

  std::string operand(const Expr &E) const {
    const bool Bare = E.op() == Op::Name ||
                      (E.op() == Op::Literal && !write(E).starts_with('-'));
    return Bare ? write(E) : "(" + write(E) + ")";
  }

private:
  Sign sign(const Expr &E) const {
    if (E.op() == Op::Literal)
      return signOf(E.value());
    if (E.op() == Op::Name)
      return Signs.at(toString(E.value()));
    if (isTest(E.op()) || E.op() == Op::ToUnsigned)
      return Sign::NonNegative;
    Sign Least = Sign::Positive;
    for (const Expr &Operand : E.operands())
      Least = std::min(Least, sign(Operand));
    constexpr std::array Keeping{Op::Add,     Op::Multiply, Op::ShiftLeft,
                                 Op::Min,     Op::Max,      Op::CeilDiv,
                                 Op::RoundUp, Op::ToDouble};
    if (E.op() == Op::Negate || E.op() == Op::Subtract ||
        E.op() == Op::Complement || E.op() == Op::ToSigned)
      return Sign::Any;
    return std::ranges::count(Keeping, E.op())
               ? Least
               : std::min(Least, Sign::NonNegative);
  }

  std::string truth(const Expr &E) const {
    return isTest(E.op()) ? operand(E) : operand(E) + " != 0";
  }

  /// C++ rounds a quotient towards zero, and Python down.
  std::string division(const Expr &E) const {
    const Expr &Left = E.operands()[0], &Right = E.operands()[1];
    const std::string A = operand(Left), B = operand(Right);
    if (Formula(E, {}, Variables).isReal())
      return A + " / " + B;
    const bool Agrees = std::min(sign(Left), sign(Right)) != Sign::Any;
    if (E.op() == Op::Divide)
      return Agrees ? A + " // " + B : fmt::format("int({} / {})", A, B);
    return Agrees ? A + " % " + B
                  : fmt::format("{0} - {1} * int({0} / {1})", A, B);
  }

  std::string quotientUp(const Expr &A, const Expr &B) const {
    return fmt::format(fmt::runtime(sign(B) == Sign::Any
                                        ? "-(-{0} // {1})"
                                        : "({0} + {1} - 1) // {1}"),
                       operand(A), operand(B));
  }

  std::string wrap(const Expr &E) const {
    const std::int64_t Bits = toInteger(E.operands()[1].value());
    const std::string A = operand(E.operands()[0]);
    return E.op() == Op::ToUnsigned
               ? fmt::format("{} % 2**{}", A, Bits)
               : fmt::format("({0} + 2**{1}) % 2**{2} - 2**{1}", A, Bits - 1,
                             Bits);
  }

  std::string match(const std::vector<Expr> &Of) const {
    std::string Text;
    for (std::size_t I = 1; I + 2 < Of.size(); I += 2)
      Text += fmt::format("{} if {} == {} else ", operand(Of[I + 1]),
                          operand(Of[0]), operand(Of[I]));
    return Text + operand(Of.back());
  }

  std::string spell(const Expr &E) const {
    const std::vector<Expr> &Of = E.operands();
    switch (E.op()) {
    case Op::Literal:
      return pythonLiteral(E.value());
    case Op::Name:
      return pythonName(toString(E.value()));
    case Op::Not:
      return "not " + operand(Of[0]);
    case Op::And:
    case Op::Or:
      return truth(Of[0]) + (E.op() == Op::And ? " and " : " or ") +
             truth(Of[1]);
    case Op::Divide:
    case Op::Remainder:
      return division(E);
    case Op::Conditional:
      return fmt::format("{} if {} else {}", operand(Of[1]), operand(Of[0]),
                         operand(Of[2]));
    case Op::CeilDiv:
      return quotientUp(Of[0], Of[1]);
    case Op::RoundUp:
      return quotientUp(Of[0], Of[1]) + " * " + operand(Of[1]);
    case Op::ToDouble:
      return "float(" + write(Of[0]) + ")";
    case Op::ToSigned:
    case Op::ToUnsigned:
      return wrap(E);
    case Op::Match:
      return match(Of);
    default:
      break;
    }
    const Spelling &Same = *spellingOf(E.op());
    if (Same.Form == Notation::Infix)
      return fmt::format("{} {} {}", operand(Of[0]), Same.Text, operand(Of[1]));
    if (Same.Form == Notation::Prefix)
      return std::string(Same.Text) + operand(Of[0]);
    if (Of.size() == 1 && E.op() != Op::ToInt)
      return write(Of[0]);
    std::string Text;
    for (const Expr &Argument : Of)
      Text += (Text.empty() ? "" : ", ") + write(Argument);
    return fmt::format("{}({})", Same.Text, Text);
  }

  std::vector<Formula::Variable> Variables;
  std::map<std::string, Sign> Signs;
};

} // namespace

std::string pythonName(const std::string &Name) {
  return replaceAll(Name, "::", "_");
}

std::string pythonLiteral(const Value &V) {
  if (const auto *Flag = std::get_if<bool>(&V))
    return *Flag ? "True" : "False";
  return std::holds_alternative<std::string>(V) ? "'" + toString(V) + "'"
                                                : toString(V);
}

std::string pythonText(const Expr &E,
                       const std::vector<Parameter> &Parameters) {
  return Writer(Parameters).write(E);
}

std::string pythonCondition(const Expr &E,
                            const std::vector<Parameter> &Parameters) {
  const Writer Python(Parameters);
  const std::string Guard = Python.guard(E);
  return Guard.empty() ? Python.write(E) : Guard + " and " + Python.operand(E);
}

} // namespace pragmatune
