#include "pragmas/lower/Names.h"

#include "pragmas/Annotate.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/lower/Types.h"
#include "pragmas/parse/Libraries.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Operators.h"
#include "runtime/space/PlanSpace.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace pragmatune {
namespace {

constexpr StringRef BuiltInFunctions = "min max ceil_div round_up";

bool isValueOrType(const NamedDecl &D) {
  return isConstant(D) || isa<TypeDecl, NonTypeTemplateParmDecl>(D);
}
bool isAnyValue(const NamedDecl &D) {
  return isValueOrType(D) || isa<VarDecl>(D);
}
bool isFunction(const NamedDecl &D) { return isa<FunctionDecl>(D); }

const Bindings &deviceProperties() {
  static const DeviceInfo Any;
  static const Bindings Properties = deviceBindings(&Any);
  return Properties;
}

bool precedes(const Scope &S, SourceLocation Location) {
  return !S.parse().sources().isBeforeInTranslationUnit(S.Where, Location);
}

/// The kernel's own, or else the last before here, or else the next.
const ClauseItem *letNamed(const Scope &S, const std::string &Name) {
  const ClauseItem *Found = nullptr;
  for (const Clause &C : S.File.File.Clauses)
    for (const ClauseItem &I : C.Items) {
      if (C.Kind != ClauseKind::Let || I.Name != Name)
        continue;
      if (C.Kernel && C.Kernel == S.Kernel)
        return &I;
      if (!Found || precedes(S, C.Parent->Begin))
        Found = &I;
    }
  return Found;
}

const BoundTunable *tunableInClause(const Scope &S, const Token &Name) {
  std::vector<const BoundTunable *> Candidates;
  for (const BoundTunable *T : S.File.Tunables)
    if (abbreviates(Name.Text, T->Param.QualifiedName.empty()
                                   ? T->Identifier
                                   : T->Param.QualifiedName))
      Candidates.push_back(T);
  if (Candidates.size() <= 1)
    return Candidates.empty() ? nullptr : Candidates[0];

  const Declarations &Index = S.parse().declarations();
  const BoundTunable *Found = nullptr;
  for (const BoundTunable *T : Candidates) {
    if (T->Param.QualifiedName == S.KernelName + "::" + T->Identifier)
      return T;
    const auto Defined = Index.named(T->Identifier, [&](const NamedDecl &D) {
      return S.File.tunable(D) == T;
    });
    const SourceLocation Directive = S.parse().locate(T->Directive);
    const bool Pending = !Defined.empty() && Directive.isValid() &&
                         precedes(S, Directive) &&
                         !precedes(S, Defined[0]->Location);
    if (Defined.empty() || Pending || Index.inScope(*Defined[0], S.Where))
      Found = T;
  }
  if (!Found)
    reject(Name.Location, "'{}' is ambiguous here; write '{}' or '{}'",
           Name.Text, Candidates[0]->Param.Name, Candidates[1]->Param.Name);
  return Found;
}

[[noreturn]] void rejectUnknown(const Scope &S, const Token &Name,
                                bool Called) {
  if (Name == Unknown)
    throw SourceError{.Location = Name.Location,
                      .Message = "fill in this placeholder",
                      .Check = "placeholder"};
  const Declarations &Index = S.parse().declarations();
  std::vector<std::string> Known;
  if (Called) {
    Known = Index.names(isFunction);
    llvm::append_range(Known, llvm::split(BuiltInFunctions, ' '));
    throw misspelt(Name, "unknown function '" + Name.Text + "'", Known);
  }
  for (const BoundTunable *T : S.File.Tunables)
    Known.push_back(T->Identifier);
  llvm::append_range(Known, llvm::make_first_range(S.Names));
  for (const Clause &C : S.File.File.Clauses) {
    // A name in a clause that has been reported is no second mistake.
    if (C.Broken && llvm::any_of(C.Items, [&](const ClauseItem &I) {
          return I.Name == Name.Text;
        }))
      throw SourceError{};
    if (C.Kind == ClauseKind::Let)
      for (const ClauseItem &I : C.Items)
        Known.push_back(I.Name.Text);
  }
  llvm::append_range(Known, Index.names(isConstant));
  llvm::append_range(Known, llvm::make_first_range(deviceProperties()));
  for (const auto &Entry : S.parse().preprocessor().macros())
    if (!S.parse().branches().definitions(Entry.first->getName().str()).empty())
      Known.push_back(Entry.first->getName().str());
  std::erase(Known, Name.Text);
  SourceError M = misspelt(Name, "unknown name '" + Name.Text + "'", Known);
  const auto Variables = Index.named(Name.Text, isAnyValue);
  if (isMeasuredName(Name.Text))
    M = {Name.Location,
         "'" + Name.Text +
             "' is known only in 'metric', 'minimize' and 'maximize'"};
  else if (!Variables.empty() && isa<ParmVarDecl>(Variables[0]->Node))
    M = {Name.Location,
         fmt::format("'{}' has no value here; give it one in 'problem' or "
                     "'args'",
                     Name.Text)};
  else if (!Variables.empty())
    M = {Name.Location,
         fmt::format("'{}' is not a compile-time constant", Name.Text)};
  throw M;
}

/// The scope in which to read the definition that Key stands for.
Scope opening(const Scope &S, const void *Key, const Token &Name) {
  if (llvm::is_contained(S.Open, Key))
    reject(Name.Location, "'{}' is defined in terms of itself", Name.Text);
  Scope Inner = S;
  Inner.Open.push_back(Key);
  return Inner;
}

TypedExpr localValue(const Scope &S, const Local &L, const Token &Name) {
  if (L.Lowered)
    return {*L.Lowered, L.Promoted};
  if (L.Written.empty())
    reject(Name.Location, "'{}' has no value here", Name.Text);
  // In `args(n = n)`, the second is whatever the argument hides.
  Scope Inner = S;
  Inner.Names.erase(Name.Text);
  TypedExpr Given = lowerTyped(Inner, L.Written);
  if (L.Type.isNull())
    return Given;
  // Like a size, an integer argument counts with 64 bits in other clauses.
  const bool IsCount = L.Type->isIntegerType() && !L.Type->isBooleanType();
  return convert(S.File, Given, IsCount ? S.parse().context().LongTy : L.Type);
}

/// Its initialiser as an expression, if that gives what Clang computes.
TypedExpr fromInitialiser(const Scope &S, const Declaration &D,
                          const Token &Use) {
  const auto *Enumerator = dyn_cast<EnumConstantDecl>(D.Node);
  const clang::Expr *Init =
      Enumerator ? Enumerator->getInitExpr() : cast<VarDecl>(D.Node)->getInit();
  if (Init && !D.Node->getLocation().isMacroID()) {
    const Tokens Written = S.parse().lex(Init->getSourceRange());
    const TypedExpr E =
        convert(S.File,
                lowerTyped(opening(S, &D, Use).inSource(D.Location),
                           withoutBrackets(Written)),
                cast<ValueDecl>(D.Node)->getType());
    const std::optional<Value> Known = constantValue(*D.Node);
    if (!Known || blame(Use.Location, [&] {
          const double Ours = toReal(S.File.byDefault(E.Value));
          return std::abs(Ours - toReal(*Known)) <=
                 (std::holds_alternative<double>(*Known) ? 1e-6 * std::abs(Ours)
                                                         : 0);
        }))
      return E;
  }
  reject(Use.Location, "cannot follow the definition of '{}'", Use.Text);
}

TypedExpr constant(const Scope &S, const Declaration &D, const Token &Use) {
  const std::optional<Value> Known = constantValue(*D.Node);
  if (!Known && D.Node->isTemplated())
    return fromInitialiser(S, D, Use);
  if (!Known)
    reject(Use.Location, "'{}' is not a compile-time number of 64 bits",
           Use.Text);
  const std::vector<Expr> Factors = reach(S.File, D).Factors;
  const IntegerType Type = promotedType(cast<ValueDecl>(D.Node)->getType());
  if (Factors.empty())
    return {Expr::literal(*Known), Type};
  const auto ByParsing = [&] {
    const Place Here = S.parse().place(D.Location);
    const Expr Table = tabulate(S.File, Factors, Use, [&](Snapshot &Parse) {
      std::optional<Value> Found;
      for (const Declaration *Same :
           Parse.declarations().named("::" + D.QualifiedName, isConstant))
        if (!Found || Parse.place(Same->Location) == Here)
          Found = constantValue(*Same->Node);
      return Found;
    });
    return TypedExpr{Table, Type};
  };
  if (tunedPresence(S.File, D.Location))
    return ByParsing();
  try {
    return fromInitialiser(S, D, Use);
  } catch (const SourceError &) {
    return ByParsing();
  }
}

/// A function whose body is one `return` can take sizes too, as `divUp` does.
std::optional<TypedExpr> inlined(const Scope &S, const FunctionDecl &Function,
                                 const std::vector<TokenSpan> &Arguments) {
  const auto *Body = dyn_cast_or_null<CompoundStmt>(Function.getBody());
  const auto *Return = Body && Body->size() == 1
                           ? dyn_cast<ReturnStmt>(Body->body_front())
                           : nullptr;
  if (!Return || !Return->getRetValue() ||
      Arguments.size() != Function.getNumParams() ||
      llvm::is_contained(S.Open, &Function) ||
      tunedPresence(S.File, Function.getLocation()))
    return std::nullopt;
  Scope Inner = S.inSource(Return->getBeginLoc());
  Inner.Open.push_back(&Function);
  for (const auto [Formal, Given] : llvm::zip(Function.parameters(), Arguments))
    Inner.Names[Formal->getNameAsString()] =
        Local::of(convert(S.File, lowerTyped(S, Given), Formal->getType()));
  try {
    return convert(
        S.File,
        lowerTyped(Inner,
                   S.parse().lex(Return->getRetValue()->getSourceRange())),
        Function.getReturnType());
  } catch (const SourceError &) {
    return std::nullopt;
  }
}

} // namespace

Scope Scope::inSource(SourceLocation Location) const {
  const SourceManager &Sources = parse().sources();
  Scope Inner{.File = File,
              .Rules = Mode::Source,
              .Where = Sources.getExpansionLoc(Location),
              .Open = Open};
  if (Template.isValid() &&
      Sources.isPointWithin(Inner.Where, Template.getBegin(),
                            Template.getEnd())) {
    Inner.Template = Template;
    Inner.TemplateArguments = TemplateArguments;
  }
  return Inner;
}

Meaning lookUp(const Scope &S, const Token &Name) {
  if (Name.IsMarked)
    return {.Tuned = S.File.tunable(Name.Text)};
  if (const auto Found = S.Names.find(Name.Text); Found != S.Names.end())
    return {.Given = &Found->second};
  const ClauseItem *Let = S.inClause() ? letNamed(S, Name.Text) : nullptr;
  if (Let)
    return {.Let = Let};
  if (const BoundTunable *T = S.inClause()
                                  ? tunableInClause(S, Name)
                                  : S.File.macroTunable(Name.Text, S.Where))
    return {.Tuned = T};
  if (S.Rules == Scope::Mode::Condition)
    return {};

  const Declarations &Index = S.parse().declarations();
  const Declaration *D = Index.visible(
      Name.Text, S.Where, S.inClause() ? isValueOrType : isAnyValue);
  if (const auto Found = S.TemplateArguments.find(Name.Text);
      Found != S.TemplateArguments.end() &&
      (!D || D->Node->isTemplateParameter()))
    return {.Given = &Found->second};
  if (!D && S.inClause() && !S.isBuiltIn(Name.Text))
    D = Index.nearest(Name.Text, S.Where, [](const NamedDecl &Other) {
      return isValueOrType(Other) && !Other.isTemplateParameter();
    });
  // An instantiation need not use a tuned default.
  if (D && !D->Node->isTemplateParameter())
    if (const BoundTunable *T = S.File.tunable(*D->Node))
      return {.Tuned = T};
  return {.Declared = D};
}

bool hidesMacro(const Scope &S, const Token &Name) {
  const Meaning M = lookUp(S, Name);
  return S.Names.contains(Name.Text) || M.Let ||
         (M.Tuned && (S.inClause() || M.Tuned->isMacro() || Name.IsMarked));
}

std::optional<std::pair<std::string, const EnumConstantDecl *>>
enumeratorNamed(const Scope &S, const Token &Name) {
  const Meaning M = lookUp(S, Name);
  if (M.Given || M.Let || M.Tuned)
    return std::nullopt;
  const auto *Found = dyn_cast_or_null<EnumConstantDecl>(
      M.Declared ? M.Declared->Node : S.parse().global(Name.Text));
  if (!Found)
    return std::nullopt;
  const bool AsWritten = !M.Declared || S.File.dialect() == Language::OpenCL ||
                         Found->getParentFunctionOrMethod();
  return std::pair(AsWritten ? Name.Text : M.Declared->QualifiedName, Found);
}

TypedExpr valueOf(const BoundTunable &T) {
  if (T.Broken)
    throw SourceError{};
  if (T.Enumerators.empty())
    return {Expr::name(T.Param.Name), T.Promoted};
  std::vector<Expr> Operands = {Expr::name(T.Param.Name)};
  for (const auto &[Name, Number] : T.Enumerators)
    llvm::append_values(Operands, Expr::literal(Name), integer(Number));
  return {Expr::apply(Op::Match, std::move(Operands)), T.Promoted};
}

TypedExpr valueOf(const Scope &S, const Token &Name) {
  const Meaning M = lookUp(S, Name);
  if (M.Given)
    return localValue(S, *M.Given, Name);
  if (M.Let && M.Let->Value.empty())
    throw SourceError{};
  if (M.Let)
    return lowerTyped(opening(S, M.Let, Name), M.Let->Value);
  if (M.Tuned)
    return valueOf(*M.Tuned);
  if (std::optional<TypedExpr> Chosen = macroValue(S, Name))
    return *Chosen;
  for (const BoundTunable *T : S.File.Tunables)
    if (T->NamesKernels &&
        llvm::is_contained(T->Param.Values, Value(Name.Text)))
      return {Expr::literal(Name.Text)};
  if (M.Declared && isConstant(*M.Declared->Node))
    return constant(S, *M.Declared, Name);
  if (M.Declared && (M.Declared->Node->isTemplateParameter() ||
                     !isa<TypeDecl>(M.Declared->Node)))
    reject(Name.Location, "'{}' has no value here", Name.Text);
  if (S.inClause() &&
      (S.isBuiltIn(Name.Text) || deviceProperties().contains(Name.Text)))
    return {Expr::name(Name.Text), IntegerType::Long};
  if (isType(S, Name))
    return {Expr::literal(Name.Text)};
  if (const NamedDecl *D = S.parse().global(Name.Text); D && isConstant(*D))
    if (const std::optional<Value> V = constantValue(*D);
        V && !S.parse().isUsers(D->getLocation()))
      return {Expr::literal(*V), promotedType(cast<ValueDecl>(D)->getType())};
  // A member of a class that is named through an alias, say.
  if (const auto [First, Rest] = StringRef(Name.Text).split("::");
      !Rest.empty()) {
    const Token Outer{Token::Class::Identifier, First.str(), Name.Location};
    if (isType(S, Outer))
      return probe(S, {Outer, Token{.Text = "::" + Rest.str()}});
  }
  if (S.parse().visibleMacro(Name.Text, S.Where) || S.parse().global(Name.Text))
    if (!S.parse().declarations().nearest(Name.Text, S.Where))
      return probe(S, Name);
  rejectUnknown(S, Name, false);
}

void requireKnown(const Scope &S, const Token &Name) {
  if (!S.parse().declarations().nearest(Name.Text, S.Where) &&
      !S.parse().global(Name.Text) && S.parse().macros(Name.Text).empty())
    rejectUnknown(S, Name, false);
}

std::optional<TypedExpr> call(const Scope &S, const Token &Name,
                              TokenSpan Inner) {
  const auto Functions =
      S.parse().declarations().named(Name.Text, [](const NamedDecl &D) {
        return isFunction(D) &&
               cast<FunctionDecl>(D).isThisDeclarationADefinition();
      });
  const std::vector<TokenSpan> Arguments =
      Inner.empty() ? std::vector<TokenSpan>()
                    : commaList(Inner, Name.Location);
  if (Functions.size() == 1)
    return inlined(S, *cast<FunctionDecl>(Functions[0]->Node), Arguments);
  if (!Functions.empty() || !S.parse().macros(Name.Text).empty())
    return std::nullopt;

  StringRef Bare = Name.Text;
  Bare.consume_front("std::");
  if (isListed(Bare, BuiltInFunctions)) {
    const Spelling &Function =
        *std::ranges::find(Spellings, std::string_view(Bare), &Spelling::Text);
    if (Arguments.size() < Function.FewestOperands ||
        Arguments.size() > Function.MostOperands)
      reject(Name.Location, "wrong number of arguments for '{}'", Name.Text);
    std::vector<TypedExpr> Operands;
    Operands.reserve(Arguments.size());
    for (const TokenSpan Argument : Arguments)
      Operands.push_back(lowerTyped(S, Argument));
    return operate(S.File, Function.Operator, std::move(Operands));
  }
  if (Bare == "abs" && Arguments.size() == 1) {
    const TypedExpr Operand = lowerTyped(S, Arguments[0]);
    return operate(S.File, Op::Max,
                   {Operand, operate(S.File, Op::Negate, {Operand})});
  }
  if (Name == "random" || Name == "file")
    reject(Name.Location, "'{}' must be the whole of a fill in 'args'",
           Name.Text);
  if (Name == "pow2")
    reject(Name.Location, "'pow2' must be a whole item of a 'param' list");
  if (!isListed(Name.Text, "__* alignof vec_step *::*") && !isType(S, Name) &&
      !S.parse().global(Name.Text))
    rejectUnknown(S, Name, true);
  return std::nullopt;
}

bool hasMembers(const Scope &S, const std::string &Name) {
  const auto Next = S.Names.lower_bound(Name + ".");
  if (Next != S.Names.end() && Next->first.starts_with(Name + "."))
    return true;
  return Name == "device" && S.inClause() &&
         !S.parse().declarations().visible(Name, S.Where, isConstant);
}

} // namespace pragmatune
