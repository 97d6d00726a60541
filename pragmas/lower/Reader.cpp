#include "pragmas/lower/Reader.h"

#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Names.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/lower/Types.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Operators.h"

#include <llvm/ADT/StringSwitch.h>

#include <cmath>

using namespace clang;

namespace pragmatune {
namespace {

constexpr std::size_t MostSteps = 200'000, StepsAfterError = 2'000;

const Spelling *operatorOf(const Token &T, Notation Form) {
  const std::string_view Text = llvm::StringSwitch<StringRef>(T.Text)
                                    .Case("and", "&&")
                                    .Case("or", "||")
                                    .Case("not", "!")
                                    .Default(T.Text);
  for (const Spelling &Entry : Spellings)
    if (Entry.Form == Form && Entry.Text == Text)
      return &Entry;
  return nullptr;
}

/// A literal has the first type of its kind that it fits in.
IntegerType literalType(StringRef Text, std::uint64_t Number) {
  const bool MustBeUnsigned = Text.contains_insensitive('u');
  const bool MayBeUnsigned = MustBeUnsigned || Text.starts_with('0');
  if (!Text.contains_insensitive('l')) {
    if (!MustBeUnsigned && llvm::isUInt<31>(Number))
      return IntegerType::Int;
    if (MayBeUnsigned && llvm::isUInt<32>(Number))
      return IntegerType::Unsigned;
  }
  return MustBeUnsigned || !llvm::isUInt<63>(Number) ? IntegerType::UnsignedLong
                                                     : IntegerType::Long;
}

TypedExpr numberOf(const Token &T, Scope::Mode Rules) {
  std::string Digits = T.Text;
  std::erase(Digits, '\'');
  const StringRef Text = Digits;
  const bool IsReal =
      Text.find_first_of(Text.starts_with_insensitive("0x") ? "pP" : ".eE") !=
      StringRef::npos;
  double Real = 0;
  llvm::APInt Whole;
  if (IsReal ? Text.rtrim("fFlLhH").getAsDouble(Real)
             : Text.rtrim("uUlL").getAsInteger(0, Whole))
    reject(T.Location, "'{}' is not a number{}", T.Text,
           Text.contains("..") ? "; a range is written 'A to B'" : "");
  if (IsReal ? !std::isfinite(Real) : Whole.getActiveBits() > 64)
    reject(T.Location, "the number overflows 64 bits");
  if (IsReal)
    return {Expr::literal(Real)};
  // To `#if`, every integer has 64 bits.
  if (Rules == Scope::Mode::Condition)
    Digits += 'l';
  return {integer(Whole.getZExtValue()),
          literalType(Digits, Whole.getZExtValue())};
}

class Reader {
public:
  Reader(const Scope &S, TokenSpan Run, SourceLocation Last)
      : S(S), Rest(Run), Last(Last) {}

  TypedExpr whole() {
    TypedExpr Result = conditional();
    if (!Rest.empty())
      reject(here(), "expected an operator before '{}'{}", Rest[0].Text,
             Rest[0] == "=" ? "; did you mean '=='?" : "");
    return Result;
  }

private:
  SourceLocation here() const { return Rest.empty() ? Last : Rest[0].Location; }
  bool sees(std::string_view Text) const {
    return !Rest.empty() && Rest[0] == Text;
  }
  bool accept(std::string_view Text) {
    const bool Found = sees(Text);
    Rest = Rest.drop_front(Found);
    return Found;
  }
  void expect(std::string_view Text) {
    if (!accept(Text))
      reject(here(), "expected '{}'", Text);
  }
  void skip(std::size_t Count) {
    Rest = Rest.drop_front(std::min(Count, Rest.size()));
  }
  TokenSpan take(std::size_t Count) {
    const TokenSpan Taken = Rest.take_front(Count);
    skip(Count);
    return Taken;
  }
  /// What is between the bracket at the front and its partner.
  TokenSpan enclosed() {
    const std::size_t Close = closingBracket(Rest, 0);
    if (Close == Rest.size())
      reject(here(), "this '{}' is never closed", Rest[0].Text);
    return take(Close + 1).drop_front().drop_back();
  }
  TokenSpan since(TokenSpan Start) const {
    return Start.drop_back(Rest.size());
  }

  TypedExpr conditional() {
    TypedExpr Condition = infix(1);
    if (!accept("?"))
      return Condition;
    const Nesting Level(S.File, here());
    TypedExpr Then = conditional();
    expect(":");
    return operate(S.File, Op::Conditional, {Condition, Then, conditional()});
  }

  TypedExpr infix(int Precedence) {
    TypedExpr Left = prefix();
    while (!Rest.empty()) {
      const Spelling *Next = operatorOf(Rest[0], Notation::Infix);
      if (!Next || Next->Precedence < Precedence)
        break;
      skip(1);
      TypedExpr Right = infix(Next->Precedence + 1);
      const bool Logical =
          Next->Operator == Op::And || Next->Operator == Op::Or;
      Left = Logical && isLiteral(truth(Left.Value), Next->Operator == Op::Or)
                 ? TypedExpr{truth(Left.Value)}
                 : operate(S.File, Next->Operator, {Left, Right});
      // The one signed overflow that C++ defines. A clause keeps its bits.
      if (Next->Operator == Op::ShiftLeft && Left.Type == IntegerType::Int &&
          S.Rules == Scope::Mode::Source)
        Left.Value = narrow(S.File, Left.Value, 32, true);
    }
    return Left;
  }

  TypedExpr prefix() {
    const Nesting Level(S.File, here());
    if (Rest.empty())
      reject(Last, "expected an expression after this");
    if (accept("+"))
      return prefix();
    if (const Spelling *Next = operatorOf(Rest[0], Notation::Prefix)) {
      skip(1);
      return operate(S.File, Next->Operator, {prefix()});
    }
    if (accept("("))
      return parenthesised();
    const Token &First = Rest[0];
    if (First.Kind == Token::Class::Number)
      return numberOf(take(1)[0], S.Rules);
    if (First.Kind == Token::Class::Character)
      return probe(S, take(1));
    if (accept("true") || accept("false"))
      return {Expr::literal(First == "true")};
    if (!First.isIdentifier() && First != "::")
      reject(here(), "expected an expression, not '{}'", First.Text);
    return S.Rules == Scope::Mode::Condition ? macroTest() : named();
  }

  TypedExpr parenthesised() {
    TokenSpan Ahead = Rest;
    if (const QualType Type = takeArithmeticType(S, Ahead);
        !Type.isNull() && !Ahead.empty() && Ahead[0] == ")") {
      Rest = Ahead.drop_front();
      return convert(S.File, prefix(), Type);
    }
    TypedExpr Inner = conditional();
    expect(")");
    return Inner;
  }

  TypedExpr macroTest() {
    const Token &Name = take(1)[0];
    if (Name != "defined" && sees("("))
      reject(Name.Location, "cannot evaluate '{}'", Name.Text);
    if (Name != "defined") {
      const TypedExpr Macro =
          macroValue(S, Name).value_or(TypedExpr{integer(0)});
      return {Macro.Value, Macro.Type == IntegerType::Unsigned
                               ? IntegerType::UnsignedLong
                               : std::max(Macro.Type, IntegerType::Long)};
    }
    const TokenSpan Operand = sees("(") ? enclosed() : take(1);
    if (Operand.size() != 1)
      reject(Name.Location, "expected a macro's name");
    return {isDefined(S, Operand[0].Text), IntegerType::Long};
  }

  TypedExpr named() {
    const TokenSpan Start = Rest;
    if (accept("sizeof")) {
      if (!sees("("))
        reject(here(), "expected '(' after 'sizeof'");
      const TokenSpan Type = enclosed();
      return {sizeOf(S, Type, Start[0]), IntegerType::UnsignedLong};
    }
    const bool Casts = accept("static_cast") && accept("<");
    if (const QualType Type = takeArithmeticType(S, Rest);
        !Type.isNull() && (!Casts || accept(">")) && (sees("(") || sees("{")))
      return convert(S.File, Reader(S, enclosed(), Last).whole(), Type);

    Rest = Start;
    if (const TokenSpan Type = takeBuiltInType(Rest); !Type.empty())
      return {Expr::literal(spelling(Type))};
    std::optional<Token> Name = takeName(Rest);
    if (!Name)
      reject(here(), "expected a name");
    while (Rest.size() > 1 && sees(".") && hasMembers(S, Name->Text))
      Name->Text += "." + take(2)[1].Text;

    if (sees("(")) {
      const TokenSpan Inner = enclosed();
      if (std::optional<TypedExpr> Result = call(S, *Name, Inner))
        return *Result;
    } else if (sees("<") && (Casts || isTemplate(S, *Name))) {
      skip(templateEnd(Rest, 0).value_or(Rest.size()));
      if (!Casts && !sees("::") && !sees("(") && !sees("{") &&
          isType(S, since(Start)))
        return {Expr::literal(spelling(since(Start)))};
    } else if (!sees("[") && !sees(".") && !sees("{")) {
      return valueOf(S, *Name);
    } else {
      requireKnown(S, *Name);
    }
    skipPostfixes();
    return probe(S, since(Start));
  }

  void skipPostfixes() {
    for (;;) {
      if (sees("(") || sees("[") || sees("{"))
        skip(closingBracket(Rest, 0) + 1);
      else if (sees("::") || sees("."))
        skip(2);
      else
        return;
    }
  }

  const Scope &S;
  TokenSpan Rest;
  SourceLocation Last;
};

} // namespace

Nesting::Nesting(Model &File, SourceLocation Location) : File(File) {
  if (File.Depth == 0)
    File.Steps = 0;
  if (File.Depth > MaxExprDepth)
    reject(Location, "the expression is nested more than {} deep",
           MaxExprDepth);
  // Every name that builds on one that is too large would take as long.
  if (File.Steps > StepsAfterError && File.Report.failed())
    throw SourceError{};
  if (++File.Steps > MostSteps)
    reject(Location, "the expression is too large once its names are expanded");
  ++File.Depth;
}

TypedExpr lowerTyped(const Scope &S, TokenSpan Run) {
  if (Run.empty())
    reject(S.Where, "expected an expression");
  const Nesting Level(S.File, Run[0].Location);
  const Tokens Expanded = expandMacros(S, Run);
  return blame(Run[0].Location, [&] {
    return Reader(S, Expanded, Run.back().Location).whole();
  });
}

std::optional<Expr> tryLower(const Scope &S, TokenSpan Run) try {
  return Run.empty() ? std::nullopt : std::optional(lower(S, Run));
} catch (const SourceError &) {
  return std::nullopt;
} catch (const Error &) {
  return std::nullopt;
}

Expr lowerChecked(const Scope &S, TokenSpan Run, Wanted Kind) {
  const Expr E = lower(S, Run);
  return blame(Run[0].Location, [&] {
    Bindings Examples;
    for (const std::string &Name : E.names())
      if (const BoundTunable *T = S.File.tunable(Name))
        Examples[Name] = T->Param.Default;
      else
        Examples[Name] = isMeasuredName(Name) ? Value(1.0) : std::int64_t(1);
    const Formula Typed(E, Examples, {});
    Expr Result = Examples.empty() ? Expr::literal(Typed.value(nullptr)) : E;
    const bool IsName = E.op() == Op::Name;
    if (Kind != Wanted::Anything && (IsName || isLiteral(E)) &&
        std::holds_alternative<std::string>(IsName ? Examples.begin()->second
                                                   : E.value()))
      fail("expected a number, but '{}' is a type", spelling(Run));
    if (Kind != Wanted::Integer || !Typed.isReal())
      return Result;
    if (isLiteral(Result))
      if (const auto Whole = convertLike(Result.value(), std::int64_t()))
        return Expr::literal(*Whole);
    fail("expected an integer, but '{}' is a floating-point number",
         spelling(Run));
  });
}

bool isRealValued(const Model &File, const Expr &E) {
  std::vector<Formula::Variable> Names;
  for (const std::string &Name : E.names()) {
    const BoundTunable *T = File.tunable(Name);
    Names.push_back({Name, T ? T->Param.Default : std::int64_t()});
  }
  return Formula(E, {}, Names).isReal();
}

} // namespace pragmatune
