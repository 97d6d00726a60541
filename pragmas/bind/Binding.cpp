#include "pragmas/bind/Binding.h"

#include "pragmas/bind/Variables.h"
#include "pragmas/parse/RawString.h"
#include "runtime/support/Lexer.h"
#include "runtime/support/Text.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace pragmatune {
namespace {

bool isBindable(const NamedDecl &D) {
  if (const auto *Variable = dyn_cast<VarDecl>(&D))
    return isConstant(D) && Variable->getType()->isScalarType() &&
           !Variable->getType()->isPointerType() &&
           !Variable->getInit()->containsErrors() &&
           (Variable->getInit()->isValueDependent() ||
            Variable->getInit()->isEvaluatable(D.getASTContext()));
  if (defaultArgument(D))
    return &defaultOwner(D) == &D;
  return isa<EnumConstantDecl, TypedefNameDecl>(D);
}

bool hasBareOperator(TokenSpan Run) {
  if (withoutBrackets(Run).size() != Run.size())
    return false;
  for (const char *Operator : {"+", "-", "*", "/", "%", "<<", "|", "&", "?"})
    if (const auto Parts = split(Run, Operator);
        Parts.size() > 1 && !Parts[0].empty() && !Parts[1].empty())
      return true;
  return false;
}

class Binder {
public:
  Binder(const AnnotatedFile &File, const Clause &Param, Reporter &Report)
      : File(File), Parse(*File.Parse), Sources(Parse.sources()),
        Report(Report), Name(Param.Items[0].Name), Here(Param.Parent->Begin),
        Result{.Param = &Param, .DefaultLocation = Here} {}

  Binding bind(const std::vector<ValueSite> &Copies) {
    Bound.Identifier = Bound.Param.Name = bareName(Name.Text);
    Bound.Location = Parse.describe(Name.Location);
    Bound.Definition = Bound.Directive = Parse.place(Here);

    const Declarations &Index = Parse.declarations();
    const MacroInfo *Macro = Parse.nextMacro(Name.Text, Here);
    const Declaration *Declared =
        Index.next(Name.Text, Here, [&](const NamedDecl &D) {
          return isBindable(D) && !isUnrelatedLocal(D);
        });
    if (Macro && Declared &&
        Sources.isBeforeInTranslationUnit(Declared->Location,
                                          Macro->getDefinitionLoc()))
      Macro = nullptr;
    if (!Macro && !Declared) {
      Macro = Parse.visibleMacro(Name.Text, Here);
      Declared = Index.visible(Name.Text, Here, isBindable);
    }

    if (Parse.unit().job().Defines.contains(Name.Text))
      bindFlag();
    else if (Macro && Parse.isUsers(Macro->getDefinitionLoc()))
      bindMacro(*afterOverrides(Macro));
    else if (Declared)
      bindDeclaration(*Declared);
    else if (!bindVariable(/*MustBind=*/Copies.empty()))
      Copies.empty() ? bindLaunchOnly() : bindMarked(Copies);
    warnOfIgnoredDefault();
    return std::move(Result);
  }

private:
  /// With `default`, the name is said to have no definition. So one inside a
  /// function counts only if that holds the directive or a described kernel's
  /// name.
  bool isUnrelatedLocal(const NamedDecl &D) const {
    const auto *Function =
        dyn_cast_or_null<FunctionDecl>(D.getParentFunctionOrMethod());
    if (!Function || Result.Param->Operands.empty())
      return false;
    const SourceRange Extent = Function->getSourceRange();
    const Tokens Code = Parse.lex(Extent);
    return !Sources.isPointWithin(Here, Extent.getBegin(), Extent.getEnd()) &&
           llvm::none_of(File.Clauses, [&](const Clause &C) {
             return C.Kind == ClauseKind::Kernel && !C.Items.empty() &&
                    llvm::is_contained(Code, bareName(C.Items[0].Name.Text));
           });
  }

  void warn(const SourceError &M) {
    // Nothing is ever written for a problem size.
    if (Result.Param->Kind == ClauseKind::Param)
      Report.warn(Parse.diagnostics(), M);
  }

  void warnOfIgnoredDefault() {
    if (Result.Param->Operands.empty() || Bound.Sites.empty() ||
        Bound.Sites[0].Length == 0)
      return;
    const TokenSpan Stated = Result.Param->Operands[0];
    if (spelling(withoutBrackets(Stated)) != spelling(Result.Default))
      warn({Stated[0].Location,
            fmt::format("this default is ignored, since the source gives '{}' "
                        "the value {}; remove it",
                        Name.Text, spelling(Result.Default))});
  }

  /// Returns false where there is no such variable, or it is assigned again and
  /// the tunable can do without it.
  bool bindVariable(bool MustBind) {
    const Declarations &Index = Parse.declarations();
    const auto IsWanted = [&](const NamedDecl &D) {
      return startsConstant(D) && !isUnrelatedLocal(D);
    };
    const Declaration *Declared = Index.next(Name.Text, Here, IsWanted);
    if (!Declared)
      Declared = Index.visible(Name.Text, Here, IsWanted);
    if (!Declared)
      return false;
    const SourceLocation Change =
        findChange(Parse, cast<VarDecl>(*Declared->Node));
    if (Change.isValid() && MustBind && Result.Param->Operands.empty())
      refuse(Change, "it may get another value", "it is changed here");
    if (Change.isValid())
      return false;
    bindDeclaration(*Declared);
    Bound.Form = BindingForm::Variable;
    if (const auto *Parameter = dyn_cast<ParmVarDecl>(Declared->Node))
      for (const SourceLocation Given :
           findExplicitArguments(Parse, *Parameter))
        warnOfOverride(
            {Given,
             fmt::format("this argument overrides the tuned default of '{}'",
                         Name.Text)});
    return true;
  }

  /// The other sites are added once the values are known.
  void bindMarked(const std::vector<ValueSite> &Copies) {
    // One integer among them makes the tunable an integer.
    const ValueSite &First =
        std::ranges::min_element(Copies, {}, [](const ValueSite &Each) {
          return StringRef(Each.Text).contains('.');
        })[0];
    Bound.Form = BindingForm::Marked;
    Bound.Sites = {First.Site};
    StringRef Text = First.Text;
    if (Text.consume_front("-"))
      Result.Default = {{Token::Class::Punctuation, "-", Name.Location}};
    Result.Default.push_back({isIdentifier(Text.substr(Text.rfind(':') + 1))
                                  ? Token::Class::Identifier
                                  : Token::Class::Number,
                              Text.str(), Name.Location});
  }

  void warnOfOverride(SourceError M) {
    M.Check = "overridden-param";
    warn(M);
  }

  [[noreturn]] void refuse(SourceLocation Definition, const std::string &Why,
                           const std::string &Advice) const {
    throw SourceError{
        .Location = Name.Location,
        .Message = fmt::format("'{}' cannot be tuned: {}", Name.Text, Why),
        .NoteLocation = Definition,
        .Note = Advice};
  }

  void setValue(TokenSpan Written, SourceLocation Definition) {
    Result.Default = withoutBrackets(Written).vec();
    Result.DefaultLocation = Written[0].Location;
    Bound.Definition = Parse.place(Definition);
    Bound.Sites = {siteOf(Parse, Written)};
  }

  void warnOfFlag(SourceLocation Definition) {
    if (const auto Flag = File.Flagged.find(Name.Text);
        Flag != File.Flagged.end())
      warnOfOverride(
          {Definition,
           fmt::format("the build flag -D{}={} overrides the tuned value of "
                       "'{}'; remove it from the build",
                       Name.Text, Flag->second, Name.Text)});
  }

  /// A definition that an `#if` replaces before any use is not the one that
  /// counts.
  const MacroInfo *afterOverrides(const MacroInfo *Macro) const {
    const MacroInfo *Next =
        Parse.nextMacro(Name.Text, Macro->getDefinitionLoc());
    if (Macro->isUsed() || !Next)
      return Macro;
    const Branches &Ifs = Parse.branches();
    const auto Outer = Ifs.around(Macro->getDefinitionLoc());
    return llvm::all_of(
               Ifs.around(Next->getDefinitionLoc()),
               [&](const IfBranch *B) { return llvm::is_contained(Outer, B); })
               ? Macro
               : afterOverrides(Next);
  }

  void bindMacro(const MacroInfo &Macro) {
    const SourceLocation Definition = Macro.getDefinitionLoc();
    if (Macro.isFunctionLike())
      refuse(Definition, "it is a function-like macro", "defined here");
    const Tokens Body = Parse.body(Macro);
    if (Body.empty())
      refuse(Definition, "the macro has no value",
             "define it as 0 or 1, and test it with '#if'");
    Bound.Form = BindingForm::Macro;
    setValue(Body, Definition);
    warnOfFlag(Definition);
    if (hasBareOperator(Body))
      warn({Body[0].Location,
            fmt::format("'{}' expands to text that a single number may not "
                        "stand for; put it in parentheses",
                        Name.Text)});
  }

  void bindDeclaration(const Declaration &Declared) {
    const NamedDecl &D = *Declared.Node;
    Result.Node = &D;
    if (Declared.QualifiedName != Bound.Identifier)
      Bound.Param.QualifiedName = Declared.QualifiedName;
    if (D.getLocation().isMacroID())
      refuse(D.getLocation(), "a macro writes its definition",
             "write this definition out");
    const Tokens Written = Parse.lex(valueRange(D));
    if (Written.empty())
      refuse(D.getLocation(), "its definition has no value to replace",
             "give it one here");
    setValue(Written, D.getLocation());
    if (Bound.Form == BindingForm::TemplateDefault)
      warnOfExplicitArguments(D);
  }

  SourceRange valueRange(const NamedDecl &D) {
    if (const auto *Default = defaultArgument(D)) {
      Bound.Form = BindingForm::TemplateDefault;
      return Default->getSourceRange();
    }
    if (const auto *Alias = dyn_cast<TypedefNameDecl>(&D)) {
      Bound.Form = BindingForm::TypeAlias;
      const SourceRange Type =
          Alias->getTypeSourceInfo()->getTypeLoc().getSourceRange();
      if (isa<TypedefDecl>(D) &&
          !Sources.isBeforeInTranslationUnit(Type.getEnd(), D.getLocation()))
        refuse(D.getLocation(), "its type is written around its name",
               "give the type a name of its own");
      return Type;
    }
    const auto *Enumerator = dyn_cast<EnumConstantDecl>(&D);
    Bound.Form = Enumerator ? BindingForm::Enumerator : BindingForm::Constant;
    const clang::Expr *Value =
        Enumerator ? Enumerator->getInitExpr() : cast<VarDecl>(D).getInit();
    return Value ? Value->getSourceRange() : SourceRange();
  }

  void warnOfExplicitArguments(const NamedDecl &Parameter) {
    for (const DeclRefExpr *Use : Parse.declarations().templateUses()) {
      const FunctionDecl *Function = Use->getDecl()->getAsFunction();
      if (!Function || !Function->getPrimaryTemplate())
        continue;
      for (const auto [Argument, Formal] :
           llvm::zip(Use->template_arguments(),
                     *Function->getPrimaryTemplate()->getTemplateParameters()))
        if (&defaultOwner(*Formal) == &Parameter)
          warnOfOverride(
              {Argument.getLocation(),
               fmt::format("this argument overrides the tuned default of '{}'",
                           Name.Text)});
    }
  }

  void bindFlag() {
    Bound.Form = BindingForm::FlagMacro;
    if (Result.Param->Operands.empty() ||
        !File.hostSites(*Result.Param).empty())
      Result.Default = Parse.body(*Parse.macros(Name.Text).front());
    else
      Result.Default = Result.Param->Operands[0].vec();
    if (Result.Default.empty())
      reject(Name.Location, "the flag -D{}= gives no value", Name.Text);
    Bound.Sites = {insertionSite()};
    Bound.Flag = File.Flagged.contains(Name.Text)
                     ? "-D" + Name.Text + "=" + File.Flagged.at(Name.Text)
                     : "";
  }

  /// After the directive, unless that is conditional or too late for a use.
  EditSite insertionSite() const {
    const SourceLocation Use = Parse.branches().firstUse(Name.Text);
    const auto Precedes = [&](SourceLocation Location) {
      return Use.isInvalid() ||
             !Sources.isBeforeInTranslationUnit(Use, Location);
    };
    const SourceLocation End = Result.Param->Parent->End;
    FileID Home = Sources.getFileID(Here);
    const bool Follows =
        End.isValid() && Precedes(End) && Parse.branches().around(Here).empty();
    if (!Precedes(Sources.getLocForStartOfFile(Home)))
      Home = Sources.getMainFileID();

    const StringRef Bytes = Sources.getBufferData(Home);
    const std::string Break = lineBreakOf(Bytes);
    EditSite Site{
        .File = Parse.place(Sources.getLocForStartOfFile(Home)).File,
        .Before = fmt::format("#ifndef {0}{1}#define {0} ", Name.Text, Break),
        .After = Break + "#endif"};
    if (Follows) {
      Site.Offset = Sources.getFileOffset(End);
      Site.Offset -= Bytes.take_front(Site.Offset).ends_with("\r");
      Site.Before = Break + Site.Before;
    } else {
      Site.Offset = textStart(Bytes);
      Site.After += Break;
    }
    // Outside its raw string, a file has no code.
    if (const auto Inner =
            unquoteRawStrings(Parse.unit().contents()[Site.File]);
        Inner && Site.Offset < Inner->Start) {
      Site.Offset = Inner->Start;
      Site.Before = Break + StringRef(Site.Before).ltrim().str();
      Site.After = Break + "#endif" + Break;
    }
    return Site;
  }

  void bindLaunchOnly() {
    if (Result.Param->Operands.empty())
      rejectUndefined();
    Result.Default = Result.Param->Operands[0].vec();
    Bound.Param.Unwritable = true;
    Bound.WhyNoSite = "nothing in the source defines it as a constant";
  }

  [[noreturn]] void rejectUndefined() const {
    const Declarations &Index = Parse.declarations();
    if (const Declaration *Other = Index.nearest(Name.Text, Here)) {
      const NamedDecl &D = *Other->Node;
      if (D.isInvalidDecl() && Parse.unit().reportHeldErrors())
        throw SourceError{};
      if (isBindable(D))
        refuse(D.getLocation(), "its definition is not visible here",
               "move the directive before this definition");
      if (D.isTemplateParameter())
        refuse(D.getLocation(), "the template parameter has no default",
               "give it one, or tune the constant that the launch passes");
      refuse(D.getLocation(), "it is not a compile-time constant",
             "make it 'const' or 'constexpr', with a constant value");
    }
    std::vector<std::string> Candidates = Index.names(isBindable);
    for (const auto &Entry : Parse.preprocessor().macros())
      if (!Parse.branches().definitions(Entry.first->getName().str()).empty())
        Candidates.push_back(Entry.first->getName().str());
    std::erase(Candidates, Name.Text);
    llvm::sort(Candidates);
    SourceError M = misspelt(
        Name, fmt::format("nothing defines the tunable '{}'", Name.Text),
        Candidates);
    M.NoteLocation = Result.Param->Keyword.Location;
    M.Note = fmt::format(
        "mark its literals, as in '/*{}=*/256'; or for a -D macro, or a name "
        "that only the launch uses, add 'default(VALUE)' after this clause",
        Name.Text);
    throw M;
  }

  const AnnotatedFile &File;
  Snapshot &Parse;
  const SourceManager &Sources;
  Reporter &Report;
  const Token &Name;
  SourceLocation Here;
  Binding Result;
  BoundTunable &Bound = Result.Bound;
};

} // namespace

EditSite siteOf(const Snapshot &Parse, TokenSpan Written) {
  const SourceManager &Sources = Parse.sources();
  Written = withoutBrackets(Written);
  const SourceLocation Last = Written.back().Location;
  const unsigned Begin = Sources.getFileOffset(Written[0].Location);
  const unsigned End = Sources.getFileOffset(Last) +
                       Lexer::MeasureTokenLength(
                           Last, Sources, Parse.preprocessor().getLangOpts());
  EditSite Site{Parse.place(Last).File, Begin, End - Begin};
  if (Written.size() == 1 || (Written.size() == 2 && Written[0] == "-"))
    Site.After = literalSuffix(Written.back().Text);
  return Site;
}

const NamedDecl &defaultOwner(const NamedDecl &Parameter) {
  const NamedDecl *Owner = nullptr;
  if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(&Parameter))
    Owner = Type->getDefaultArgStorage().getInheritedFrom();
  if (const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(&Parameter))
    Owner = Number->getDefaultArgStorage().getInheritedFrom();
  if (const auto *Own = dyn_cast<ParmVarDecl>(&Parameter);
      Own && Own->hasInheritedDefaultArg())
    if (const auto *Function = dyn_cast<FunctionDecl>(Own->getDeclContext());
        Function && Function->getPreviousDecl())
      return defaultOwner(*Function->getPreviousDecl()->getParamDecl(
          Own->getFunctionScopeIndex()));
  return *(Owner ? Owner : &Parameter);
}

const TemplateArgumentLoc *defaultArgument(const NamedDecl &D) {
  if (const auto *Type = dyn_cast<TemplateTypeParmDecl>(&D))
    return Type->hasDefaultArgument() ? &Type->getDefaultArgument() : nullptr;
  const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(&D);
  return Number && Number->hasDefaultArgument() ? &Number->getDefaultArgument()
                                                : nullptr;
}

Binding bindParam(const AnnotatedFile &File, const Clause &Param,
                  Reporter &Report, std::vector<ValueSite> Marks) {
  llvm::append_range(Marks, File.hostSites(Param));
  return Binder(File, Param, Report).bind(Marks);
}

} // namespace pragmatune
