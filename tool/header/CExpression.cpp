#include "tool/header/CExpression.h"

#include "runtime/plan/Formula.h"
#include "runtime/plan/Operators.h"
#include "runtime/support/Text.h"

#include <algorithm>

namespace pragmatune {
namespace {

bool isReal(const Expr &E) {
  std::vector<Formula::Variable> Integers;
  for (const std::string &Name : E.names())
    Integers.push_back({Name, std::int64_t{1}});
  return Formula(E, {}, Integers).isReal();
}

std::string print(const Expr &E);

std::string printMatch(const std::vector<Expr> &Operands) {
  std::string Text;
  for (std::size_t I = 1; I + 1 < Operands.size(); I += 2)
    Text += fmt::format(
        "{} ? {} : ", print(Expr::apply(Op::Equal, {Operands[0], Operands[I]})),
        print(Operands[I + 1]));
  return "(" + Text + "0)";
}

std::string print(const Expr &E) {
  if (E.names().empty()) {
    Fault Outcome = Fault::None;
    const Formula Constant(E, {}, {});
    Constant.run(nullptr, Outcome);
    // What faults stands in a branch that a verified configuration never takes.
    if (Outcome != Fault::None)
      return "0";
    return (Constant.isUnsigned() ? "(unsigned long long)" : "") +
           cLiteral(Constant.value(nullptr));
  }
  if (E.op() == Op::Name)
    return cParameter(toString(E.value()));
  if (E.op() == Op::Match)
    return printMatch(E.operands());
  if (isWrap(E))
    return castOf(E) + print(E.operands()[0]);
  std::vector<std::string> Parts;
  std::ranges::transform(E.operands(), std::back_inserter(Parts), print);
  if (E.op() == Op::Conditional)
    return fmt::format("({} ? {} : {})", Parts[0], Parts[1], Parts[2]);
  if (E.op() == Op::ToInt || E.op() == Op::ToDouble)
    return (E.op() == Op::ToInt ? "(long long)" : "(double)") + Parts[0];
  const Spelling &Spelt = *spellingOf(E.op());
  if (Spelt.Form == Notation::Prefix)
    return fmt::format("({}{})", Spelt.Text, Parts[0]);
  if ((E.op() == Op::Divide || E.op() == Op::Remainder) && !isReal(E) &&
      !E.operands()[1].names().empty())
    Parts[1] = "tuned_divisor_(" + Parts[1] + ")";
  if (Spelt.Form == Notation::Infix)
    return fmt::format("({} {} {})", Parts[0], Spelt.Text, Parts[1]);
  std::string Text = Parts[0];
  for (std::size_t I = 1; I < Parts.size(); ++I)
    Text = fmt::format("tuned_{}{}_({}, {})", Spelt.Text,
                       isReal(E) ? "_real" : "", Text, Parts[I]);
  return Text;
}

} // namespace

std::string cIdentifier(std::string_view Text) {
  std::string Name;
  for (const unsigned char Byte : Text)
    if (std::isalnum(Byte) || Byte == '_')
      Name += Byte;
    else if (!Name.ends_with('_'))
      Name += '_';
  return Name;
}

std::string cParameter(const std::string &Name) {
  return cIdentifier(Name.starts_with("device.") ? Name : "size_" + Name);
}

std::string cLiteral(const Value &V) {
  if (const auto *Type = std::get_if<std::string>(&V))
    return stringLiteral(*Type);
  if (const auto *Switch = std::get_if<bool>(&V))
    return *Switch ? "1" : "0";
  if (V == Value(INT64_MIN))
    return "(-9223372036854775807LL - 1)";
  const std::string Text =
      toString(V) + (std::holds_alternative<double>(V) ? "" : "LL");
  return Text.starts_with('-') ? "(" + Text + ")" : Text;
}

std::string cExpression(const ExprText &Text, const Config &Values) {
  std::map<std::string, Expr> Literals;
  for (const auto &[Name, V] : Values)
    Literals.emplace(Name, Expr::literal(V));
  return print(Expr::parse(Text).substitute(Literals));
}

} // namespace pragmatune
