#include "runtime/plan/Operators.h"

#include <charconv>

namespace pragmatune {
namespace {

bool isDigit(char C) { return C >= '0' && C <= '9'; }

bool startsName(char C) {
  return std::isalpha(static_cast<unsigned char>(C)) || C == '_' || C == '$' ||
         static_cast<unsigned char>(C) >= 0x80;
}

class Parser {
public:
  explicit Parser(std::string_view Text) : Text(Text) {}

  Expr whole() {
    Expr Result = conditional();
    if (skipSpace(); Position < Text.size())
      reject("expected an operator");
    return Result;
  }

private:
  /// Counts the recursion, which Expr::apply would notice only on the way back.
  struct Nesting {
    explicit Nesting(Parser &Owner) : Depth(Owner.Depth) {
      // A parenthesis is two levels, and so may be an operator inside it.
      if (++Depth > 4 * MaxExprDepth)
        Owner.reject(fmt::format("the expression is nested more than {} deep",
                                 MaxExprDepth));
    }
    ~Nesting() { --Depth; }
    std::size_t &Depth;
  };

  [[noreturn]] void reject(const std::string &Message) const {
    throw SyntaxError(Message, Position);
  }

  char peek(std::size_t Ahead = 0) const {
    return Position + Ahead < Text.size() ? Text[Position + Ahead] : '\0';
  }

  void skipSpace() {
    while (std::isspace(static_cast<unsigned char>(peek())))
      ++Position;
  }

  bool accept(std::string_view Token) {
    skipSpace();
    if (!Text.substr(Position).starts_with(Token))
      return false;
    Position += Token.size();
    return true;
  }

  void expect(std::string_view Token) {
    if (!accept(Token))
      reject(fmt::format("expected '{}'", Token));
  }

  const Spelling *nextOperator(Notation Form) {
    skipSpace();
    for (const Spelling &Entry : Spellings)
      if (Entry.Form == Form && Text.substr(Position).starts_with(Entry.Text))
        return &Entry;
    return nullptr;
  }

  Expr apply(Op Operator, std::vector<Expr> Operands) const {
    try {
      return Expr::apply(Operator, std::move(Operands));
    } catch (const Error &Failure) {
      reject(Failure.what());
    }
  }

  Expr conditional() {
    const Nesting Level(*this);
    Expr Condition = infix(1);
    if (!accept("?"))
      return Condition;
    Expr Then = conditional();
    expect(":");
    return apply(Op::Conditional, {Condition, Then, conditional()});
  }

  Expr infix(int Precedence) {
    Expr Left = prefix();
    while (const Spelling *Next = nextOperator(Notation::Infix)) {
      if (Next->Precedence < Precedence)
        break;
      Position += Next->Text.size();
      Left = apply(Next->Operator, {Left, infix(Next->Precedence + 1)});
    }
    return Left;
  }

  Expr prefix() {
    const Nesting Level(*this);
    if (accept("+"))
      return prefix();
    if (const Spelling *Next = nextOperator(Notation::Prefix)) {
      Position += Next->Text.size();
      return apply(Next->Operator, {prefix()});
    }
    if (accept("(")) {
      Expr Inner = conditional();
      expect(")");
      return Inner;
    }
    if (accept("\"")) {
      const std::size_t Start = Position;
      Position = std::min(Text.find('"', Start), Text.size());
      std::string Type(Text.substr(Start, Position - Start));
      expect("\"");
      return Expr::literal(std::move(Type));
    }
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1))))
      return number();
    if (!startsName(peek()))
      reject("expected an expression");
    return nameOrCall();
  }

  Expr number() {
    const char *Start = Text.data() + Position,
               *End = Text.data() + Text.size();
    const bool Hexadecimal =
        peek() == '0' && (peek(1) == 'x' || peek(1) == 'X');
    std::int64_t Integer = 0;
    double Real = 0;
    const auto AsInteger = Hexadecimal
                               ? std::from_chars(Start + 2, End, Integer, 16)
                               : std::from_chars(Start, End, Integer);
    const auto AsReal = std::from_chars(Start, End, Real);
    const bool IsReal = AsReal.ptr > AsInteger.ptr;
    const auto [Stop, Failure] = IsReal ? AsReal : AsInteger;
    if (Failure != std::errc())
      reject("the number overflows 64 bits");
    Position = Stop - Text.data();
    return Expr::literal(IsReal ? Value(Real) : Value(Integer));
  }

  Expr nameOrCall() {
    const std::size_t Start = Position;
    for (;;) {
      if (startsName(peek()) || isDigit(peek()) || peek() == '.')
        ++Position;
      else if (peek() == ':' && peek(1) == ':')
        Position += 2;
      else
        break;
    }
    const std::string Name(Text.substr(Start, Position - Start));
    if (Name == "true" || Name == "false")
      return Expr::literal(Name == "true");
    if (!accept("("))
      return Expr::name(Name);
    if (Name == "abs") {
      const Expr Operand = conditional();
      expect(")");
      return apply(Op::Max, {Operand, apply(Op::Negate, {Operand})});
    }
    for (const Spelling &Entry : Spellings)
      if (Entry.Text == Name)
        return call(Entry);
    Position = Start;
    reject(fmt::format("unknown function '{}'", Name));
  }

  Expr call(const Spelling &Function) {
    std::vector<Expr> Operands;
    do
      Operands.push_back(conditional());
    while (accept(","));
    if (Operands.size() < Function.FewestOperands ||
        Operands.size() > Function.MostOperands ||
        (Function.Operator == Op::Match && Operands.size() % 2 == 0))
      reject(fmt::format("wrong number of arguments for '{}'", Function.Text));
    expect(")");
    return apply(Function.Operator, std::move(Operands));
  }

  std::string_view Text;
  std::size_t Position = 0, Depth = 0;
};

} // namespace

Expr parseExpr(std::string_view Text) { return Parser(Text).whole(); }

} // namespace pragmatune
