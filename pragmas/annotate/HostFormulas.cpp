#include "pragmas/annotate/HostFormulas.h"

#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace pragmatune {
namespace {

using Kind = FormulaTerm::Kind;

constexpr int MostDepth = 24, MostSteps = 2000;
constexpr StringRef NumberTypes =
    "int|unsigned|signed|long|short|size_t|uint|ulong|int32_t|uint32_t|int64_t|"
    "uint64_t|float|double|const|std|::";
constexpr StringRef Allocators =
    "cudaMalloc|cudaMallocManaged|cudaMallocAsync|cudaMallocHost|hipMalloc|"
    "hipMallocManaged|hipMallocAsync|hipHostMalloc";

bool isNumberType(TokenSpan Run) {
  return !Run.empty() && llvm::all_of(Run, [](const Token &T) {
    return startsWith(T, NumberTypes);
  });
}

Tokens substitute(TokenSpan Body,
                  const std::map<std::string, Tokens> &Arguments) {
  Tokens Result;
  for (const Token &T : Body)
    if (const auto Given = Arguments.find(T.Text); Given == Arguments.end())
      Result.push_back(T);
    else if (!Given->second.empty())
      Result.insert(Result.end(), Given->second.begin(), Given->second.end())
          ->SpaceBefore = T.SpaceBefore;
  return Result;
}

Tokens parenthesized(TokenSpan Run) {
  Tokens Result = Run.vec();
  if (Run.size() > 1) {
    Result.insert(Result.begin(), {Token::Class::Punctuation, "("});
    Result.push_back({Token::Class::Punctuation, ")"});
  }
  return Result;
}

} // namespace

std::optional<Tokens> expandMacroUse(const Snapshot &Parse, TokenSpan &Run) {
  const Token Use = Run[0];
  const MacroInfo *Macro =
      Use.isIdentifier() ? Parse.visibleMacro(Use.Text, Use.Location) : nullptr;
  if (!Macro || (Macro->isFunctionLike() && !startsWith(Run.drop_front(), "(")))
    return std::nullopt;
  Tokens Body = Parse.body(*Macro);
  for (Token &T : Body)
    if (T.Kind != Token::Class::Number)
      T.Location = Use.Location;
  std::map<std::string, Tokens> Arguments;
  if (Macro->isFunctionLike()) {
    const TokenSpan All = inside(Run, 1);
    for (const auto [Formal, Given] :
         llvm::zip(Macro->params(), split(All, ",")))
      Arguments[Formal->getName().str()] =
          Macro->isVariadic() && Formal == Macro->params().back()
              ? Tokens(Given.begin(), All.end())
              : Given.vec();
    Run = Run.drop_front(std::min(closingBracket(Run, 1), Run.size() - 1));
  }
  Run = Run.drop_front();
  return substitute(Body, Arguments);
}

HostFormulas::HostFormulas(const Snapshot &Parse, Knobs &Found)
    : Parse(Parse), Found(Found) {}

FileOffset HostFormulas::offsetOf(SourceLocation Location) const {
  if (Location.isInvalid() || Location.isMacroID() || !Parse.isUsers(Location))
    return {};
  return {Parse.place(Location).File, Parse.sources().getFileOffset(Location)};
}

const Tokens &HostFormulas::bodyOf(const NamedDecl *Function) {
  const auto [Known, IsNew] = Bodies.try_emplace(Function);
  if (IsNew)
    Known->second = tokensOf(Parse, *Function);
  return Known->second;
}

const NamedDecl *HostFormulas::declarationOf(const Token &Name) const {
  const Declaration *D =
      Name.isIdentifier() && Name.Location.isValid()
          ? Parse.declarations().visible(Name.Text, Name.Location)
          : nullptr;
  return D ? D->Node : nullptr;
}

std::string HostFormulas::keyOf(TokenSpan Run) const {
  const MacroInfo *Macro = Parse.visibleMacro(Run[0].Text, Run[0].Location);
  const NamedDecl *D = declarationOf(Run[0]);
  const auto [File, Offset] = offsetOf(Macro ? Macro->getDefinitionLoc()
                                       : D   ? D->getLocation()
                                             : SourceLocation());
  return fmt::format("{}@{}:{}", spelling(Run), File, Offset);
}

/// Returns what a call gives for a parameter of a function or of its template.
std::optional<Tokens> HostFormulas::givenFor(const NamedDecl &Parameter,
                                             bool IfAllAgree) {
  const auto *Formal = dyn_cast<ParmVarDecl>(&Parameter);
  const FunctionDecl *Callee = nullptr;
  std::size_t Index = Formal ? Formal->getFunctionScopeIndex() : 0;
  for (const FunctionDecl *D : hostFunctions(Parse))
    if (const TemplateDecl *Template = D->getDescribedTemplate();
        Template &&
        llvm::is_contained(*Template->getTemplateParameters(), &Parameter)) {
      Callee = D;
      Index = llvm::find(*Template->getTemplateParameters(), &Parameter) -
              Template->getTemplateParameters()->begin();
    } else if (llvm::is_contained(D->parameters(), &Parameter)) {
      Callee = D;
    }
  std::optional<Tokens> First;
  for (const FunctionDecl *D : hostFunctions(Parse))
    for (TokenSpan Run = Callee && D != Callee ? TokenSpan(bodyOf(D))
                                               : TokenSpan();
         Run.size() > 2; Run = Run.drop_front()) {
      if (Run[0] != Callee->getNameAsString() ||
          Run[0].Location == D->getLocation())
        continue;
      const std::size_t Open =
          Run[1] == "<" ? templateEnd(Run, 1).value_or(0) : 1;
      if (!startsWith(Run.drop_front(Open), "(") || (!Formal && Open < 3))
        continue;
      const std::vector<TokenSpan> Given =
          split(Formal ? inside(Run, Open) : Run.slice(2, Open - 3), ",");
      if (Index >= Given.size() || Given[Index].empty())
        continue;
      if (!First)
        First = Given[Index].vec();
      if (spelling(*First) == spelling(Given[Index]))
        continue;
      if (IfAllAgree)
        return std::nullopt;
      // One caller's literal is no place to tune what others set too.
      for (Token &T : *First)
        if (T.Kind == Token::Class::Number)
          T.Location = {};
    }
  if (!First && Formal && Formal->hasDefaultArg())
    return Parse.lex(Formal->getDefaultArgRange());
  return First;
}

/// Returns what a variable, or its Member, was last given before Use. The value
/// is empty if it was given none, and absent if it cannot be told.
std::optional<Tokens> HostFormulas::valueOf(const NamedDecl &D,
                                            const Token &Use,
                                            std::string_view Member,
                                            bool &IsAssigned) {
  if (const auto *Enumerator = dyn_cast<EnumConstantDecl>(&D))
    return Enumerator->getInitExpr()
               ? Parse.lex(Enumerator->getInitExpr()->getSourceRange())
               : Tokens{{Token::Class::Number,
                         llvm::toString(Enumerator->getInitVal(), 10)}};
  if (isa<NonTypeTemplateParmDecl>(D))
    return givenFor(D, /*IfAllAgree=*/false);
  const auto *Variable = dyn_cast<VarDecl>(&D);
  if (!Variable || D.getLocation().isMacroID())
    return std::nullopt;
  const auto *Owner =
      dyn_cast_or_null<FunctionDecl>(D.getParentFunctionOrMethod());
  std::optional<Tokens> Value = Tokens();
  const Tokens Written = Parse.lex({D.getLocation(), D.getEndLoc()});
  if (isa<ParmVarDecl>(D) && Member.empty())
    Value = givenFor(D, /*IfAllAgree=*/true);
  else if (!Owner && Member.empty() && Written.size() > 2)
    Value = TokenSpan(Written).drop_front(Written[1] == "=" ? 2 : 1).vec();

  for (const FunctionDecl *Function : Owner ? std::vector{Owner}
                                      : isConstant(D)
                                          ? std::vector<const FunctionDecl *>()
                                          : hostFunctions(Parse)) {
    const TokenSpan Body = bodyOf(Function);
    for (std::size_t I = 1; I + 2 < Body.size(); ++I) {
      if (Body[I] != D.getName() || startsWith(Body[I - 1], ".|->|::") ||
          (Body[I].Location != D.getLocation() && declarationOf(Body[I]) != &D))
        continue;
      TokenSpan Rest = Body.drop_front(I + 1);
      if (Body[I].Location == D.getLocation()) {
        if (Member.empty() && !isa<ParmVarDecl>(D) && startsWith(Rest, "=|(|{"))
          Value = firstExpression(Rest.drop_front(Rest[0] == "=")).vec();
        continue;
      }
      if (!Member.empty() && !startsWith(Rest, ". " + std::string(Member)))
        continue;
      Rest = Rest.drop_front(Member.empty() ? 0 : 2);
      // The address of a kernel's argument is taken only to be read.
      const bool MayChange =
          startsWith(Rest, "+=|-=|*=|/=|>>=|<<=|++|--") ||
          startsWith(Body[I - 1], "++|--|>>") ||
          (startsWith(Body[I - 1], "&") && I > 1 &&
           startsWith(Body[I - 2], "(|,") && !startsWith(Rest, "}"));
      if (!MayChange && !startsWith(Rest, "="))
        continue;
      IsAssigned = true;
      if (Owner && !Parse.sources().isBeforeInTranslationUnit(Body[I].Location,
                                                              Use.Location))
        continue;
      const TokenSpan Assigned = firstExpression(Rest.drop_front());
      if (llvm::any_of(Assigned, [&](const Token &T) {
            return T.Location == Use.Location;
          }))
        continue;
      // The step of a loop comes before its body in the text.
      const bool IsStep = Body[I - 1] == ";" &&
                          startsWith(Rest.drop_front(1 + Assigned.size()), ")");
      Value = MayChange || IsStep || !Owner ? std::nullopt
                                            : std::optional(Assigned.vec());
    }
  }
  return Value;
}

/// A name for one literal is a knob.
Terms HostFormulas::constant(const Token &Name, const std::string &Key,
                             Terms Value, SourceLocation Declared,
                             Knob::Form How) {
  std::int64_t Number = 0;
  if (Value.size() != 1 || Value[0].Is != Kind::Literal ||
      StringRef(Value[0].Text).getAsInteger(10, Number))
    return Value;
  if (Value[0].Place.first.empty() && Parse.place(Declared).File.empty() &&
      How == Knob::Form::Global)
    How = Knob::Form::Undefined;
  else if (Value[0].Place.first.empty())
    return Value;
  if (How == Knob::Form::Local && !Parse.sources().isInMainFile(Declared))
    How = Knob::Form::Marked;
  Found.obtain(Key,
               {Name.Text, Number, How, offsetOf(Declared), Value[0].Place});
  return {{Kind::Constant, Name.Text, Key}};
}

Terms HostFormulas::name(const Token &Name) {
  const std::string Key = keyOf(Name);
  Terms Itself{{Kind::Unknown, Name.Text, Key}};
  TokenSpan Use = Name;
  if (const std::optional<Tokens> Body = expandMacroUse(Parse, Use))
    return withoutBrackets(*Body).size() != 1
               ? formula(*Body)
               : constant(Name, Key, formula(withoutBrackets(*Body)),
                          Parse.visibleMacro(Name.Text, Name.Location)
                              ->getDefinitionLoc(),
                          Knob::Form::Global);
  const NamedDecl *D = declarationOf(Name);
  bool IsAssigned = false;
  const std::optional<Tokens> Written =
      D ? valueOf(*D, Name, "", IsAssigned) : std::nullopt;
  if (!Written || Written->empty())
    return Itself;
  Terms Value = asOperand(formula(withoutBrackets(*Written)));
  const auto Has = [&](Kind Wanted) {
    return llvm::is_contained(
        llvm::map_range(Value, std::mem_fn(&FormulaTerm::Is)), Wanted);
  };
  // The program's name for what it has read says more than the call that did.
  if (Value.empty() || (Has(Kind::Unknown) && !Has(Kind::Constant) &&
                        llvm::any_of(Value, [](const FormulaTerm &T) {
                          return StringRef(T.Key).contains('(');
                        })))
    return Itself;
  if (IsAssigned || isa<ParmVarDecl, NonTypeTemplateParmDecl>(D) ||
      withoutBrackets(*Written).size() != 1 ||
      withoutBrackets(*Written)[0].isIdentifier())
    return Value;
  const bool IsGlobal =
      D->getDeclContext()->getRedeclContext()->isTranslationUnit();
  return constant(Name, Key, std::move(Value), D->getBeginLoc(),
                  IsGlobal && isConstant(*D) ? Knob::Form::Global
                                             : Knob::Form::Local);
}

FormulaTerm HostFormulas::sizeOf(TokenSpan Type) {
  const std::string Name = typeName(Type);
  const ASTContext &Context = Parse.context();
  QualType Known;
  if (const auto *D = dyn_cast_or_null<TypeDecl>(Parse.global(Name)))
    Known = Context.getTypeDeclType(D);
  for (const QualType Each :
       {Context.CharTy, Context.UnsignedCharTy, Context.BoolTy, Context.ShortTy,
        Context.IntTy, Context.UnsignedIntTy, Context.LongTy,
        Context.UnsignedLongTy, Context.LongLongTy, Context.FloatTy,
        Context.DoubleTy})
    if (Each.getAsString(Context.getPrintingPolicy()) == Name)
      Known = Each;
  const bool HasSize = !Known.isNull() && !Known->isIncompleteType() &&
                       !Known->isDependentType() && !Known->containsErrors();
  return {Kind::SizeOf,
          HasSize
              ? std::to_string(Context.getTypeSizeInChars(Known).getQuantity())
              : "",
          "sizeof(" + Name + ")"};
}

/// Returns nothing for a function whose value cannot be told.
Terms HostFormulas::call(const Token &Name, TokenSpan Arguments) {
  const std::string Bare = bareName(Name.Text);
  const Token Word{Token::Class::Identifier, Bare, Name.Location};
  if (Bare == "sizeof")
    return {sizeOf(Arguments)};
  if (startsWith(Word, "ceil|ceilf"))
    return ceiling(formula(Arguments));
  if (isNumberType(Word) || startsWith(Word, "static_cast|floor|floorf"))
    return asOperand(formula(Arguments));
  const std::vector<TokenSpan> Given = split(Arguments, ",");
  if (startsWith(Word, "min|max") && Given.size() == 2)
    return callOf(Bare, {formula(Given[0]), formula(Given[1])});
  const auto *Helper = dyn_cast_or_null<FunctionDecl>(declarationOf(Word));
  const Tokens Body =
      Helper && Helper->getBody() && Helper->getNumParams() == Given.size()
          ? Parse.lex(Helper->getBody()->getSourceRange())
          : Tokens();
  if (!startsWith(Body, "{ return"))
    return {};
  std::map<std::string, Tokens> Values;
  for (const auto [Formal, Value] : llvm::zip(Helper->parameters(), Given))
    Values[Formal->getNameAsString()] = parenthesized(Value);
  return asOperand(formula(
      substitute(firstExpression(TokenSpan(Body).drop_front(2)), Values)));
}

/// Takes a name off Run, with any members, indices and arguments after it.
Terms HostFormulas::operand(TokenSpan &Run) {
  const TokenSpan Start = Run;
  if (startsWith(Run.drop_front(), "("))
    if (const MacroInfo *Macro =
            Parse.visibleMacro(Run[0].Text, Run[0].Location);
        Macro && Macro->isFunctionLike())
      return formula(expandMacroUse(Parse, Run).value_or(Tokens()));
  const Token Name = takeName(Run).value_or(Start[0]);
  if (Run.size() == Start.size())
    Run = Run.drop_front();
  if (startsWith(Run, "<") &&
      StringRef("static_cast min max").contains(bareName(Name.Text)) &&
      Name.Text.size() > 2)
    Run = Run.drop_front(templateEnd(Run, 0).value_or(0));
  const TokenSpan Suffix = Run;
  while (startsWith(Run, "(|[|.|->"))
    Run = Run.drop_front(std::min(
        Run.size(), startsWith(Run, "(|[") ? closingBracket(Run, 0) + 1 : 2));
  const TokenSpan Whole = Start.drop_back(Run.size()),
                  After = Suffix.drop_back(Run.size());

  const std::string Key = keyOf(Whole);
  if (const auto Given = Passed.find(Key); Given != Passed.end())
    return {{Kind::Argument, Given->second, Key}};
  Terms Value;
  if (After.empty())
    Value = name(Name);
  else if (After[0] == "(" && closingBracket(After, 0) + 1 == After.size())
    Value = call(Name, inside(After, 0));
  else if (After.size() == 2 && startsWith(After, ". x|y|z"))
    if (std::vector<Terms> Axes = axesOfVariable(Name); !Axes.empty()) {
      Axes.resize(3, {{Kind::Literal, "1"}});
      Value = asOperand(Axes[After[1].Text[0] - 'x']);
    }
  if (!Value.empty())
    return Value;
  const bool IsMember =
      After.size() > 1 && startsWith(After.take_back(2), ".|->");
  return {{Kind::Unknown, IsMember ? After.back().Text : "n", Key}};
}

Terms HostFormulas::formula(TokenSpan Run) {
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Steps = Depth == 1 ? 0 : Steps + 1;
  if (Depth > MostDepth || Steps > MostSteps)
    return {{Kind::Unknown, "n", spelling(Run)}};
  Terms Result;
  for (bool Space = false; !Run.empty();) {
    const Token &T = Run[0];
    Space |= T.SpaceBefore;
    Terms Next;
    if (T == "(") {
      const TokenSpan Inner = inside(Run, 0);
      Run = Run.drop_front(std::min(Run.size(), Inner.size() + 2));
      const bool IsCast = isNumberType(Inner) ||
                          (Inner.size() == 1 &&
                           isa_and_nonnull<TypeDecl>(declarationOf(Inner[0])));
      if (IsCast)
        continue;
      Next = asOperand(formula(Inner));
    } else if (T.isIdentifier() && !startsWith(T, "true|false")) {
      Next = operand(Run);
    } else {
      Run = Run.drop_front();
      Next = {FormulaTerm{.Text = T.Text}};
      StringRef Digits = StringRef(T.Text).rtrim("uUlL");
      if (Digits.contains('.') && !KeepsReals)
        Digits = Digits.rtrim("fF").rtrim('0');
      if (!KeepsReals)
        Digits.consume_back(".");
      if (std::int64_t Number = 0;
          T.Kind == Token::Class::Number && !Digits.getAsInteger(0, Number))
        Next = {{Kind::Literal, std::to_string(Number), "",
                 offsetOf(T.Location), T.Text.size()}};
    }
    if (!Next.empty())
      Next[0].SpaceBefore = std::exchange(Space, false);
    llvm::append_range(Result, Next);
  }
  return Result;
}

Terms HostFormulas::realFormula(TokenSpan Run) {
  const llvm::SaveAndRestore Real(KeepsReals, true);
  return formula(Run);
}

/// Returns nothing where the variable's value cannot be told.
std::vector<Terms> HostFormulas::axesOfVariable(const Token &Name) {
  const auto *Variable = dyn_cast_or_null<VarDecl>(declarationOf(Name));
  if (!Variable || Depth > MostDepth || Variable->getType()->isScalarType())
    return {};
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  bool IsAssigned = false;
  const std::optional<Tokens> Whole = valueOf(*Variable, Name, "", IsAssigned);
  std::vector<Terms> Axes =
      Whole && !Whole->empty() ? axes(*Whole) : std::vector<Terms>();
  for (const auto [Index, Member] : llvm::enumerate(std::array{"x", "y", "z"}))
    if (const std::optional<Tokens> Own =
            valueOf(*Variable, Name, Member, IsAssigned);
        !Own || !Own->empty()) {
      Axes.resize(std::max(Axes.size(), Index + 1), {{Kind::Literal, "1"}});
      Axes[Index] = Own ? withoutParentheses(formula(*Own))
                        : Terms{{Kind::Unknown, "n", keyOf(Name) + Member}};
    }
  return Axes;
}

std::vector<Terms> HostFormulas::axes(TokenSpan Run) {
  if (Run.size() == 1)
    if (std::vector<Terms> Axes = axesOfVariable(Run[0]); !Axes.empty())
      return Axes;
  if (startsWith(Run, "dim3|make_uint3 (|{") &&
      closingBracket(Run, 1) + 1 == Run.size())
    Run = Run.drop_front();
  if (Run.size() > 1 && withoutBrackets(Run).size() == 1)
    return axes(withoutBrackets(Run));
  std::vector<Terms> Axes;
  for (const TokenSpan Part : split(withoutBrackets(Run), ","))
    Axes.push_back(withoutParentheses(formula(Part)));
  return Axes;
}

Terms HostFormulas::allocation(TokenSpan Pointer) {
  while (startsWith(Pointer, "(") &&
         closingBracket(Pointer, 0) + 1 < Pointer.size())
    Pointer = Pointer.drop_front(closingBracket(Pointer, 0) + 1);
  const NamedDecl *D =
      Pointer.size() == 1 ? declarationOf(Pointer[0]) : nullptr;
  if (!D || Depth > MostDepth)
    return {};
  for (const FunctionDecl *Function : hostFunctions(Parse))
    for (TokenSpan Run = bodyOf(Function); Run.size() > 2;
         Run = Run.drop_front())
      if (Run[1] == "(" && startsWith(Run, Allocators))
        if (const std::vector<TokenSpan> Parts = split(inside(Run, 1), ",");
            Parts.size() > 1 && llvm::any_of(Parts[0], [&](const Token &T) {
              return T == D->getName() && declarationOf(T) == D;
            }))
          return withoutParentheses(formula(Parts[1]));
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  return isa<ParmVarDecl>(D)
             ? allocation(givenFor(*D, /*IfAllAgree=*/false).value_or(Tokens()))
             : Terms();
}

std::string HostFormulas::typeName(TokenSpan Run) {
  const llvm::SaveAndRestore Deeper(Depth, Depth + 1);
  Tokens Result = Run.vec();
  for (Token &T : Result)
    if (const NamedDecl *D = declarationOf(T);
        isa_and_nonnull<TemplateTypeParmDecl>(D) && Depth < MostDepth) {
      const std::optional<Tokens> Given = givenFor(*D, /*IfAllAgree=*/false);
      T.Text = Given ? typeName(*Given) : std::string(Unknown);
    }
  return spelling(Result);
}

std::vector<Knob *> HostFormulas::constantsIn(const Token &T) {
  const NamedDecl *D = declarationOf(T);
  std::vector<Knob *> All;
  if (T.isIdentifier() &&
      (Parse.visibleMacro(T.Text, T.Location) || (D && isConstant(*D))))
    for (const FormulaTerm &Each : formula(T))
      if (Each.Is == Kind::Constant)
        All.push_back(Found.find(Each.Key));
  return All;
}

void HostFormulas::notePassed(TokenSpan Given, const std::string &Parameter) {
  Tokens Current = withoutBrackets(Given).vec();
  for (int Step = 0;
       Step < MostDepth && !Current.empty() && Current[0].isIdentifier();
       ++Step) {
    Passed.emplace(keyOf(Current), Parameter);
    const NamedDecl *D =
        Current.size() == 1 ? declarationOf(Current[0]) : nullptr;
    bool IsAssigned = false;
    Current = (D ? valueOf(*D, Current[0], "", IsAssigned) : std::nullopt)
                  .value_or(Tokens());
  }
}

} // namespace pragmatune
