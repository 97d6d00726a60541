#include "pragmas/lower/Macros.h"

#include "pragmas/lower/Names.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"

#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace pragmatune {
namespace {

/// A clause may use a macro that is defined after it.
const MacroInfo *macroAt(const Scope &S, const std::string &Name) {
  const MacroInfo *Macro = S.parse().visibleMacro(Name, S.Where);
  return Macro || !S.inClause() ? Macro : S.parse().nextMacro(Name, S.Where);
}

struct Alternative {
  Expr When;
  TokenSpan Body;
};

/// The definitions of Name that are under an `#if` on a tunable.
std::vector<Alternative> alternatives(const Scope &S, const std::string &Name) {
  std::vector<Alternative> Found;
  for (const RawDirective &D : S.parse().branches().definitions(Name))
    if (S.inClause() ||
        S.parse().sources().isBeforeInTranslationUnit(D.Location, S.Where))
      if (const std::optional<Expr> When = tunedPresence(S.File, D.Location))
        Found.push_back({*When, D.Body});
  return Found;
}

/// Whether the definition that the parse saw holds in every configuration.
bool isFixed(const Scope &S, const MacroInfo *Macro) {
  return Macro && !tunedPresence(S.File, Macro->getDefinitionLoc());
}

/// Errors in a macro's text are shown where it is used.
Tokens placedAt(const Token &Use, TokenSpan Run) {
  Tokens Placed = Run.vec();
  for (Token &T : Placed)
    T.Location = Use.Location;
  if (!Placed.empty())
    Placed[0].SpaceBefore = Use.SpaceBefore;
  return Placed;
}

class Expander {
public:
  explicit Expander(const Scope &S) : S(S) {}

  void expand(TokenSpan Run, Tokens &Out) {
    for (std::size_t I = 0; I < Run.size(); ++I) {
      const Token &T = Run[I];
      if (Out.size() > 4 * MaxExprSize)
        reject(T.Location, "the expression has more than {} terms",
               MaxExprSize);
      const bool Calls = I + 1 < Run.size() && Run[I + 1] == "(";
      const MacroInfo *Macro = isOperand(Out) ? nullptr : expandable(T);
      if (!Macro || (Macro->isFunctionLike() && !Calls)) {
        Out.push_back(T);
        continue;
      }
      const Nesting Level(S.File, T.Location);
      Tokens Body = placedAt(T, S.parse().body(*Macro));
      if (Macro->isFunctionLike()) {
        const std::size_t Close = closingBracket(Run, I + 1);
        if (Close == Run.size())
          reject(T.Location, "the arguments of '{}' are never closed", T.Text);
        Body = substitute(*Macro, T, Body, Run.slice(I + 2, Close - I - 2));
        I = Close;
      }
      Open.push_back(T.Text);
      expand(Body, Out);
      Open.pop_back();
    }
  }

private:
  /// Whether the next word is a member's name or what `defined` asks about.
  static bool isOperand(TokenSpan Before) {
    if (Before.size() > 1 && Before.back() == "(")
      return Before[Before.size() - 2] == "defined";
    return !Before.empty() &&
           (Before.back() == "defined" || Before.back() == ".");
  }

  const MacroInfo *expandable(const Token &T) const {
    if (!T.isIdentifier() || T == "true" || T == "false" ||
        llvm::is_contained(Open, T.Text))
      return nullptr;
    const MacroInfo *Macro = macroAt(S, T.Text);
    if (!Macro || Macro->isBuiltinMacro() || hidesMacro(S, T) ||
        !alternatives(S, T.Text).empty() ||
        llvm::any_of(Macro->tokens(), [](const clang::Token &Part) {
          return Part.isOneOf(tok::hash, tok::hashhash);
        }))
      return nullptr;
    return Macro;
  }

  Tokens substitute(const MacroInfo &Macro, const Token &Use, TokenSpan Body,
                    TokenSpan Inner) {
    std::vector<Tokens> Arguments(1);
    int Depth = 0;
    for (const Token &T : Inner) {
      Depth += (T == "(") - (T == ")");
      if (T == "," && Depth == 0 &&
          !(Macro.isVariadic() && Arguments.size() == Macro.getNumParams()))
        Arguments.emplace_back();
      else
        Arguments.back().push_back(T);
    }
    if (Macro.isVariadic() || Inner.empty())
      Arguments.resize(Macro.getNumParams());
    if (Arguments.size() != Macro.getNumParams())
      reject(Use.Location, "wrong number of arguments for '{}'", Use.Text);
    Tokens Result;
    for (const Token &T : Body) {
      const auto *Formal = llvm::find_if(Macro.params(), [&](const auto *Name) {
        return Name->getName() == T.Text;
      });
      if (Formal == Macro.param_end())
        Result.push_back(T);
      else
        expand(Arguments[Formal - Macro.params().begin()], Result);
    }
    return Result;
  }

  const Scope &S;
  std::vector<std::string> Open;
};

Expr conditionOf(Model &File, const IfBranch &B) {
  if (B.Condition.empty())
    return Expr::literal(true);
  if (const auto Known = File.Conditions.find(&B);
      Known != File.Conditions.end())
    return Known->second;
  const Scope S{File, Scope::Mode::Condition, B.Condition[0].Location};
  return File.Conditions.emplace(&B, truth(lowerChecked(S, B.Condition)))
      .first->second;
}

} // namespace

Tokens expandMacros(const Scope &S, TokenSpan Run) {
  Tokens Out;
  Expander(S).expand(Run, Out);
  return Out;
}

std::optional<TypedExpr> macroValue(const Scope &S, const Token &Name) {
  if (const BoundTunable *T = S.File.macroTunable(Name.Text, S.Where)) {
    // To `#if`, a name that is no macro is 0.
    if (S.Rules == Scope::Mode::Condition &&
        std::holds_alternative<std::string>(T->Param.Default))
      return TypedExpr{integer(0)};
    return valueOf(*T);
  }
  const std::vector<Alternative> Chosen = alternatives(S, Name.Text);
  if (Chosen.empty())
    return std::nullopt;
  const auto Read = [&](TokenSpan Body) {
    return Body.empty() ? TypedExpr{integer(0)}
                        : lowerTyped(S, placedAt(Name, Body));
  };
  const MacroInfo *Macro = macroAt(S, Name.Text);
  std::optional<TypedExpr> Result;
  if (isFixed(S, Macro))
    Result = Read(S.parse().body(*Macro));
  else if (S.Rules == Scope::Mode::Condition)
    Result = TypedExpr{integer(0)};
  for (const Alternative &A : Chosen)
    Result = Result ? operate(S.File, Op::Conditional,
                              {{A.When}, Read(A.Body), *Result})
                    : Read(A.Body);
  return Result;
}

Expr isDefined(const Scope &S, const std::string &Macro) {
  Expr Defined = Expr::literal(isFixed(S, macroAt(S, Macro)));
  for (const Alternative &A : alternatives(S, Macro))
    Defined = either(Defined, A.When);
  return Defined;
}

Expr presence(Model &File, SourceLocation Location) {
  Expr Kept = Expr::literal(true);
  const std::vector<const IfBranch *> Around =
      File.parse().branches().around(Location);
  return blame(Location, [&] {
    // From the outside in: a skipped condition need not make sense.
    for (const IfBranch *B : llvm::reverse(Around)) {
      for (const IfBranch *Earlier = B->Previous;
           Earlier && !isLiteral(Kept, false); Earlier = Earlier->Previous)
        Kept = both(Kept, fold(Op::Not, {conditionOf(File, *Earlier)}));
      if (isLiteral(Kept, false))
        break;
      Kept = both(Kept, conditionOf(File, *B));
    }
    return Kept;
  });
}

bool mayBePresent(Model &File, SourceLocation Location,
                  bool (*IsOpen)(StringRef)) {
  const Branches &Ifs = File.parse().branches();
  const auto IsAlways = [&](const IfBranch &B, bool Outcome) {
    try {
      const IfBranch Alone{B.Condition};
      return !Ifs.dependsOn(Alone, IsOpen) && blame(Location, [&] {
        return isLiteral(conditionOf(File, B), Outcome);
      });
    } catch (const SourceError &) {
      return false;
    }
  };
  for (const IfBranch *Around : Ifs.around(Location))
    for (const IfBranch *B = Around; B; B = B->Previous)
      if (IsAlways(*B, B != Around))
        return false;
  return true;
}

std::optional<Expr> tunedPresence(Model &File, SourceLocation Location) {
  try {
    Expr Kept = presence(File, Location);
    return isLiteral(Kept) ? std::nullopt : std::optional(Kept);
  } catch (const SourceError &) {
    return std::nullopt;
  }
}

} // namespace pragmatune
