#include "tool/t1/PythonSyntax.h"

#include <algorithm>
#include <array>
#include <cctype>

namespace pragmatune {
namespace {

using Form = PythonNode::Form;

constexpr std::size_t MaxDepth = 200, MaxSize = 1'000'000;

bool isNameCharacter(unsigned char C) { return std::isalnum(C) || C == '_'; }

class Parser {
public:
  explicit Parser(std::string_view Text) : Text(Text) { advance(); }

  PythonNode whole() {
    if (Token.empty())
      reject("it is empty");
    return tupleUntil("");
  }

private:
  [[noreturn]] void reject(const std::string &Why) const {
    throw SyntaxError(Why, Start);
  }

  [[noreturn]] void rejectToken() const {
    if (Token.empty())
      reject("it ends too early");
    const bool Plain = std::ranges::all_of(
        Token, [](unsigned char C) { return std::isprint(C); });
    reject(Plain
               ? fmt::format("'{}' is not understood here", Token.substr(0, 40))
               : "a character is not understood");
  }

  std::size_t tokenLength(std::string_view Rest) const {
    const auto IsDigit = [&](std::size_t I) {
      return I < Rest.size() &&
             std::isdigit(static_cast<unsigned char>(Rest[I]));
    };
    if (Rest[0] == '\'' || Rest[0] == '"') {
      const std::size_t Close = Rest.find(Rest[0], 1);
      if (Close == std::string_view::npos)
        reject("a string is not closed");
      return Close + 1;
    }
    const bool IsNumber = IsDigit(0) || (Rest[0] == '.' && IsDigit(1));
    if (!IsNumber && !isNameCharacter(Rest[0])) {
      constexpr std::array Pairs{"**", "//", "<<", ">>",
                                 "<=", ">=", "==", "!="};
      return std::ranges::count(Pairs, Rest.substr(0, 2)) ? 2 : 1;
    }
    std::size_t End = 1;
    while (End < Rest.size() &&
           (isNameCharacter(Rest[End]) || Rest[End] == '.' ||
            (IsNumber && (Rest[End] == '-' || Rest[End] == '+') &&
             (Rest[End - 1] == 'e' || Rest[End - 1] == 'E'))))
      ++End;
    return End;
  }

  void advance() {
    Start = std::min(Text.find_first_not_of(" \t\r\n", Start + Token.size()),
                     Text.size());
    const std::string_view Rest = Text.substr(Start);
    Token = Rest.empty() ? Rest : Rest.substr(0, tokenLength(Rest));
  }

  bool accept(std::string_view Wanted) {
    if (Token != Wanted)
      return false;
    advance();
    return true;
  }

  void expect(std::string_view Wanted) {
    if (!accept(Wanted))
      rejectToken();
  }

  void attach(PythonNode &Parent, PythonNode Part) const {
    Parent.Depth = std::max(Parent.Depth, Part.Depth + 1);
    Parent.Size += Part.Size;
    if (Parent.Depth > MaxDepth)
      reject(fmt::format("it is nested more than {} deep", MaxDepth));
    if (Parent.Size > MaxSize)
      reject(fmt::format("it has more than {} terms", MaxSize));
    Parent.Parts.push_back(std::move(Part));
  }

  template <typename... Nodes>
  PythonNode make(Form Shape, std::size_t Offset, std::string_view Name,
                  Nodes... Parts) const {
    PythonNode Made{Shape, Offset, std::string(Name)};
    (attach(Made, std::move(Parts)), ...);
    return Made;
  }

  PythonNode deeper(PythonNode (Parser::*Rule)()) {
    if (++Nesting > MaxDepth)
      reject(fmt::format("it is nested more than {} deep", MaxDepth));
    PythonNode Inner = (this->*Rule)();
    --Nesting;
    return Inner;
  }

  /// A List with Close consumed, or a Comprehension.
  PythonNode itemsUntil(std::string_view Close, bool *HasComma = nullptr) {
    PythonNode Items = make(Form::List, Start, "");
    while (Token != Close) {
      attach(Items, deeper(&Parser::expression));
      if (Items.Parts.size() == 1 && Token == "for")
        addClauses(Items);
      if (Items.Shape != Form::List || !accept(","))
        break;
      if (HasComma)
        *HasComma = true;
    }
    expect(Close);
    return Items;
  }

  PythonNode tupleUntil(std::string_view Close) {
    bool HasComma = false;
    PythonNode Items = itemsUntil(Close, &HasComma);
    if (Items.Shape == Form::List && Items.Parts.size() == 1 && !HasComma)
      return std::move(Items.Parts[0]);
    return Items;
  }

  void addClauses(PythonNode &Items) {
    Items.Shape = Form::Comprehension;
    while (Token == "for" || Token == "if") {
      if (Items.Parts.size() > MaxDepth)
        reject(fmt::format("it is nested more than {} deep", MaxDepth));
      if (accept("if")) {
        attach(Items, deeper(&Parser::disjunction));
        continue;
      }
      advance();
      const std::string_view Variable = Token;
      const std::size_t At = Start;
      if (!isPlainName(Variable))
        rejectToken();
      advance();
      expect("in");
      attach(Items,
             make(Form::For, At, Variable, deeper(&Parser::disjunction)));
    }
  }

  PythonNode expression() {
    PythonNode Yes = disjunction();
    const std::size_t At = Start;
    if (!accept("if"))
      return Yes;
    PythonNode Condition = disjunction();
    expect("else");
    return make(Form::Choice, At, "", std::move(Condition), std::move(Yes),
                deeper(&Parser::expression));
  }

  template <typename Operand>
  PythonNode chain(std::initializer_list<std::string_view> Operators,
                   Operand Next) {
    PythonNode Left = Next();
    while (std::ranges::count(Operators, Token)) {
      const std::size_t At = Start;
      const std::string_view Operator = Token;
      advance();
      Left = make(Form::Binary, At, Operator, std::move(Left), Next());
    }
    return Left;
  }

  PythonNode disjunction() {
    return chain({"or"},
                 [&] { return chain({"and"}, [&] { return negation(); }); });
  }

  PythonNode negation() {
    const std::size_t At = Start;
    return accept("not")
               ? make(Form::Unary, At, "not", deeper(&Parser::negation))
               : comparison();
  }

  /// `a < b < c` becomes `a < b and b < c`.
  PythonNode comparison() {
    constexpr std::array Operators{
        "<", "<=", ">", ">=", "==", "!=", "in", "not"};
    PythonNode Left = arithmetic();
    std::optional<PythonNode> All;
    while (std::ranges::count(Operators, Token)) {
      const std::size_t At = Start;
      const bool Negated = accept("not");
      const std::string_view Operator = Token;
      expect(Negated ? "in" : Operator);
      PythonNode Right = arithmetic();
      PythonNode Link =
          make(Form::Binary, At, Operator, std::move(Left), Right);
      if (Negated)
        Link = make(Form::Unary, At, "not", std::move(Link));
      All =
          All ? make(Form::Binary, At, "and", std::move(*All), std::move(Link))
              : std::move(Link);
      Left = std::move(Right);
    }
    return All ? std::move(*All) : std::move(Left);
  }

  PythonNode arithmetic() {
    const auto Product = [&] {
      return chain({"*", "/", "//", "%"}, [&] { return factor(); });
    };
    const auto Sum = [&] { return chain({"+", "-"}, Product); };
    const auto Shift = [&] { return chain({"<<", ">>"}, Sum); };
    const auto Both = [&] { return chain({"&"}, Shift); };
    return chain({"|"}, [&] { return chain({"^"}, Both); });
  }

  PythonNode factor() {
    const std::size_t At = Start;
    if (const std::string_view Sign = Token;
        accept("-") || accept("+") || accept("~"))
      return make(Form::Unary, At, Sign, deeper(&Parser::factor));
    PythonNode Base = atom();
    while (accept("["))
      Base = make(Form::Index, At, "", std::move(Base), tupleUntil("]"));
    const std::size_t Power = Start;
    if (!accept("**"))
      return Base;
    return make(Form::Binary, Power, "**", std::move(Base),
                deeper(&Parser::factor));
  }

  PythonNode constant(Value V) {
    PythonNode Made{.Offset = Start, .Literal = std::move(V)};
    advance();
    return Made;
  }

  PythonNode atom() {
    if (accept("("))
      return tupleUntil(")");
    if (accept("["))
      return itemsUntil("]");
    if (Token.starts_with('\'') || Token.starts_with('"'))
      return constant(std::string(Token.substr(1, Token.size() - 2)));
    // KTT writes these as JSON does.
    if (Token == "True" || Token == "False" || Token == "true" ||
        Token == "false")
      return constant(Token.ends_with("rue"));
    if (const Value Number = parseValue(Token);
        !std::holds_alternative<std::string>(Number)) {
      if (std::holds_alternative<double>(Number) &&
          Token.find_first_of(".eE") == std::string_view::npos)
        reject("the number does not fit in 64 bits");
      return constant(Number);
    }
    const std::string_view Name =
        Token.starts_with("math.") ? Token.substr(5) : Token;
    if (!isPlainName(Name) || Name == "lambda")
      rejectToken();
    PythonNode Made = make(Form::Name, Start, Name);
    advance();
    if (!accept("("))
      return Made;
    Made.Shape = Form::Call;
    PythonNode Arguments = itemsUntil(")");
    if (Arguments.Shape == Form::Comprehension)
      attach(Made, std::move(Arguments));
    else
      for (PythonNode &Argument : Arguments.Parts)
        attach(Made, std::move(Argument));
    return Made;
  }

  std::string_view Text, Token;
  std::size_t Start = 0, Nesting = 0;
};

} // namespace

PythonNode parsePython(std::string_view Text) { return Parser(Text).whole(); }

bool isPlainName(std::string_view Text) {
  return !Text.empty() && !std::isdigit(static_cast<unsigned char>(Text[0])) &&
         std::ranges::all_of(Text, isNameCharacter);
}

} // namespace pragmatune
