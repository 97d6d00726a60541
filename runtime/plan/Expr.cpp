#include "runtime/plan/Expr.h"

#include "runtime/plan/Operators.h"

#include <limits>

namespace pragmatune {

struct Expr::Node {
  Op Operator;
  Value Payload;
  std::vector<Expr> Operands;
  /// Of the tree as printed, in which a shared operand counts each time.
  std::size_t Depth = 1, Size = 1;
};

namespace {

constexpr int TightestPrecedence = 11;

std::string printLiteral(const Value &V) {
  if (const auto *Type = std::get_if<std::string>(&V))
    return '"' + *Type + '"';
  // Its magnitude is no literal.
  if (V == Value(std::numeric_limits<std::int64_t>::min()))
    return "(-9223372036854775807 - 1)";
  return toString(V);
}

/// Adds parentheses if E binds less tightly than Precedence.
std::string print(const Expr &E, int Precedence) {
  if (E.op() == Op::Literal)
    return printLiteral(E.value());
  if (E.op() == Op::Name)
    return toString(E.value());
  const std::vector<Expr> &Operands = E.operands();
  const Spelling *Written = spellingOf(E.op());
  std::string Text;
  if (!Written) {
    Text = fmt::format("{} ? {} : {}", print(Operands[0], 1),
                       print(Operands[1], 0), print(Operands[2], 0));
  } else if (Written->Form == Notation::Infix) {
    Text =
        fmt::format("{} {} {}", print(Operands[0], Written->Precedence),
                    Written->Text, print(Operands[1], Written->Precedence + 1));
  } else if (Written->Form == Notation::Prefix) {
    Text = print(Operands[0], TightestPrecedence);
    return fmt::format("{}{}{}", Written->Text,
                       Text.starts_with('-') ? " " : "", Text);
  } else {
    for (const Expr &Operand : Operands)
      Text += (Text.empty() ? "" : ", ") + print(Operand, 0);
    return fmt::format("{}({})", Written->Text, Text);
  }
  return (Written ? Written->Precedence : 0) < Precedence ? "(" + Text + ")"
                                                          : Text;
}

void collectNames(const Expr &E, std::set<std::string> &Names) {
  if (E.op() == Op::Name)
    Names.insert(std::get<std::string>(E.value()));
  for (const Expr &Operand : E.operands())
    collectNames(Operand, Names);
}

} // namespace

std::string castOf(const Expr &Wrap) {
  const std::int64_t Bits = toInteger(Wrap.operands()[1].value());
  const std::string_view Sign = spellingOf(Wrap.op())->Text;
  if (Bits == 64)
    return fmt::format("({} long long)", Sign);
  return fmt::format("(long long)({} {})", Sign,
                     Bits == 8    ? "char"
                     : Bits == 16 ? "short"
                                  : "int");
}

Expr Expr::literal(Value V) {
  return Expr(std::make_shared<Node>(Node{Op::Literal, std::move(V)}));
}

Expr Expr::name(std::string Name) {
  return Expr(std::make_shared<Node>(Node{Op::Name, std::move(Name)}));
}

Expr Expr::apply(Op Operator, std::vector<Expr> Operands) {
  Node Result{Operator, {}, std::move(Operands)};
  for (const Expr &Operand : Result.Operands) {
    Result.Depth = std::max(Result.Depth, Operand.Root->Depth + 1);
    Result.Size += Operand.Root->Size;
  }
  if (Result.Depth > MaxExprDepth)
    fail("the expression is nested more than {} deep", MaxExprDepth);
  if (Result.Size > MaxExprSize)
    fail("the expression has more than {} terms", MaxExprSize);
  return Expr(std::make_shared<Node>(std::move(Result)));
}

Op Expr::op() const { return Root->Operator; }
const Value &Expr::value() const { return Root->Payload; }
const std::vector<Expr> &Expr::operands() const { return Root->Operands; }
std::string Expr::str() const { return print(*this, 0); }

std::set<std::string> Expr::names() const {
  std::set<std::string> Names;
  collectNames(*this, Names);
  return Names;
}

Expr Expr::substitute(const std::map<std::string, Expr> &Replacements) const {
  if (op() == Op::Literal)
    return *this;
  if (op() == Op::Name) {
    const auto Found = Replacements.find(std::get<std::string>(value()));
    return Found == Replacements.end() ? *this : Found->second;
  }
  std::vector<Expr> Operands = operands();
  for (Expr &Operand : Operands)
    Operand = Operand.substitute(Replacements);
  return apply(op(), std::move(Operands));
}

} // namespace pragmatune
