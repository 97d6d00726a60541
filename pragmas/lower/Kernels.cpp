#include "pragmas/lower/Kernels.h"

#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Names.h"
#include "pragmas/lower/Probes.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "pragmas/lower/Types.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Text.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/AST/QualTypeNames.h>

using namespace clang;

namespace pragmatune {
namespace {

/// The arguments between the angle brackets, with their macros expanded.
std::vector<Tokens> argumentList(const Scope &S, TokenSpan Bracketed) {
  std::vector<Tokens> List;
  if (Bracketed.size() <= 2)
    return List;
  Tokens Inner = Bracketed.drop_front().vec();
  Inner.back().Text.pop_back();
  if (Inner.back().Text.empty())
    Inner.pop_back();
  const Tokens Expanded = expandMacros(S, Inner);
  for (const TokenSpan Part : commaList(Expanded, Bracketed[0].Location))
    List.push_back(Part.vec());
  return List;
}

Local argumentOf(const Scope &S, const NamedDecl &Formal, TokenSpan Run) {
  Local Bound;
  try {
    const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(&Formal);
    if (!Number)
      Bound.Spelt = codeOf(S, Run);
    const TypedExpr Given = lowerTyped(S, Run);
    if (Number)
      return Local::of(convert(S.File, Given, Number->getType()));
    Bound.Lowered = Given.Value;
  } catch (const SourceError &) {
    Bound.Lowered.reset();
  }
  return Bound;
}

SourceText argumentText(const Scope &S, const NamedDecl &Formal,
                        TokenSpan Run) {
  const auto *Number = dyn_cast<NonTypeTemplateParmDecl>(&Formal);
  if (Run.size() == 1 && Run[0].isIdentifier() && !lookUp(S, Run[0]).Tuned &&
      !lookUp(S, Run[0]).Let && !isType(S, Run) && !isTemplate(S, Run[0]) &&
      Run[0] != "true" && Run[0] != "false" && Run[0] != "void" &&
      Run[0] != "nullptr")
    requireKnown(S, Run[0]);
  const QualType Type = Number ? Number->getType() : QualType();
  if (Number && Type->isEnumeralType() && !Type->isDependentType())
    return fmt::format(
        "static_cast<{}>({})", Type.getCanonicalType().getAsString([&] {
          PrintingPolicy Policy = S.parse().context().getPrintingPolicy();
          Policy.SuppressUnwrittenScope = true;
          return Policy;
        }()),
        codeOf(S, Run).Text);
  if (!Number || !Type->isIntegerType())
    return codeOf(S, Run).Text;
  return codeOf(S.File, lowerChecked(S, Run, Wanted::Integer), Run[0]);
}

bool isKernelTemplate(const Declaration *Kernel) {
  return Kernel->Node->getDescribedTemplate();
}

/// Of kernels that share a name, the next after the directive, or else the
/// last. Template arguments tell templates from the others.
const Declaration &chooseOverload(const Scope &S, const ClauseItem &Named,
                                  std::vector<const Declaration *> Overloads) {
  const auto IsOtherKind = [&](const Declaration *D) {
    return isKernelTemplate(D) == Named.Value.empty();
  };
  if (!llvm::all_of(Overloads, IsOtherKind))
    std::erase_if(Overloads, IsOtherKind);
  if (Overloads.size() > 1 && isKernelTemplate(Overloads[0]))
    reject(Named.Name.Location,
           "several kernel templates are named '{}'; give this one a name of "
           "its own",
           Named.Name.Text);
  for (const Declaration *D : Overloads)
    if (S.parse().sources().isBeforeInTranslationUnit(S.Where, D->Location))
      return *D;
  return *Overloads.back();
}

/// The address of an overload. Aliases are kept, since they may be tunables.
SourceText castToOwnType(const FunctionDecl &Kernel, const SourceText &Entry) {
  const ASTContext &Context = Kernel.getASTContext();
  PrintingPolicy Policy = Context.getPrintingPolicy();
  Policy.SuppressUnwrittenScope = true;
  std::vector<std::string> Types;
  for (const ParmVarDecl *Parameter : Kernel.parameters())
    Types.push_back(
        TypeName::getFullyQualifiedName(Parameter->getType(), Context, Policy));
  return fmt::format("static_cast<void (*)({})>({})", fmt::join(Types, ", "),
                     Entry);
}

const Declaration &kernelNamed(const Scope &S, const ClauseItem &Named) {
  const Token &Name = Named.Name;
  const Declarations &Index = S.parse().declarations();
  auto Found = Index.named(Name.Text, isKernel);
  if (Found.size() > 1)
    if (const Declaration *Seen = Index.visible(Name.Text, S.Where, isKernel))
      Found = Index.named("::" + Seen->QualifiedName, isKernel);
  if (const auto Exact = Index.named("::" + Name.Text, isKernel);
      Found.size() > 1 && !Exact.empty())
    Found = Exact;
  if (Found.size() > 1 && Found[0]->QualifiedName != Found[1]->QualifiedName)
    reject(Name.Location, "'{}' is ambiguous; write '{}' or '{}'", Name.Text,
           Found[0]->QualifiedName, Found[1]->QualifiedName);
  if (!Found.empty())
    return chooseOverload(S, Named, Found);

  // An error may be what kept its definition out of the AST.
  if (S.parse().branches().firstUse(bareName(Name.Text)).isValid() &&
      S.parse().unit().reportHeldErrors())
    throw SourceError{
        .Location = Name.Location,
        .Message = fmt::format("cannot read the kernel '{}'", Name.Text)};
  if (const Declaration *Other = Index.nearest(Name.Text, S.Where))
    throw SourceError{
        .Location = Name.Location,
        .Message = fmt::format(
            "'{}' is not a {} function with a body", Name.Text,
            S.File.dialect() == Language::OpenCL ? "__kernel" : "__global__"),
        .NoteLocation = Other->Location,
        .Note = "declared here"};
  throw misspelt(Name, "unknown kernel '" + Name.Text + "'",
                 Index.names(isKernel));
}

void addTemplateArguments(KernelUse &Use, const TemplateDecl &Template,
                          TokenSpan Bracketed) {
  Scope &S = Use.Clauses;
  const TemplateParameterList &Formals = *Template.getTemplateParameters();
  const std::vector<Tokens> Given = argumentList(S, Bracketed);
  if (Given.size() > Formals.size() && !Formals.hasParameterPack())
    reject(Given[Formals.size()][0].Location, "'{}' takes {}", Use.Written.Text,
           plural(Formals.size(), "template argument"));
  if (Given.size() < Formals.getMinRequiredArguments())
    reject(Use.Written.Location,
           "'{}' is a template, and needs an argument for '{}', as in "
           "'kernel({}<...>)'",
           Use.Written.Text, Formals.getParam(Given.size())->getNameAsString(),
           Use.Written.Text);

  std::vector<SourceText> Texts;
  for (const auto [I, Run] : llvm::enumerate(Given)) {
    const NamedDecl &Formal =
        *Formals.getParam(std::min<std::size_t>(I, Formals.size() - 1));
    Texts.push_back(argumentText(S, Formal, Run));
    const BoundTunable *T = S.File.tunable(Formal);
    if (!T || S.File.placeholders(Texts.back()).contains(T->Param.Name))
      continue;
    Use.Overridden.push_back(T);
    S.File.warn(
        {Run[0].Location,
         fmt::format("this argument overrides the tuned default of '{}'",
                     T->Identifier)});
  }
  Use.Entry += fmt::format("<{}>", fmt::join(Texts, ", "));
  Scope Inside = instantiation(S, Template, Bracketed);
  S.Template = Inside.Template;
  S.TemplateArguments = std::move(Inside.TemplateArguments);
}

KernelUse findChoice(const Scope &S, const ClauseItem &Named,
                     const BoundTunable &Choice) {
  KernelUse Use{S, nullptr, Named.Name, Named.Name.Text + spelling(Named.Value),
                (S.File.dialect() == Language::OpenCL ? "" : "&") +
                    placeholder(Choice.Param.Name)};
  Use.Choice = &Choice;
  std::string Qualifier;
  for (const Value &V : Choice.Param.Values) {
    ClauseItem One = Named;
    One.Name.Text = toString(V);
    const Declaration &Found = kernelNamed(S, One);
    const auto *Function = cast<FunctionDecl>(Found.Node);
    Use.Alternatives.push_back(Function);
    // A variant names its kernel from outside all namespaces.
    const std::string Own = StringRef(Found.QualifiedName)
                                .drop_back(std::min(One.Name.Text.size(),
                                                    Found.QualifiedName.size()))
                                .str();
    if (Use.Function && Own != Qualifier)
      reject(Named.Name.Location,
             "the kernels of '{}' are in several namespaces; write their full "
             "names",
             Named.Name.Text);
    Qualifier = Own;
    if (!Use.Function) {
      Use.Function = Function;
      Use.Clauses.KernelName = Found.QualifiedName;
    }
    if (!S.parse().context().hasSameType(Function->getType(),
                                         Use.Function->getType()) ||
        Function->isTemplated() != Use.Function->isTemplated())
      throw SourceError{
          .Location = Named.Name.Location,
          .Message = fmt::format("the kernels of '{}' need one signature, and "
                                 "that of '{}' differs",
                                 Named.Name.Text, One.Name.Text),
          .NoteLocation = Found.Location,
          .Note = "declared here"};
  }
  Use.Entry.insert(Use.Entry.find('@'), Qualifier);
  if (const TemplateDecl *Template = Use.Function->getDescribedTemplate())
    addTemplateArguments(Use, *Template, Named.Value);
  else if (!Named.Value.empty())
    reject(Named.Value[0].Location, "'{}' is not a template", Named.Name.Text);
  return Use;
}

bool needsEpilogue(const KernelUse &Use) {
  return Use.Function->getDescribedTemplate() ||
         Use.Entry.starts_with("static_cast<");
}

std::string entryName(const KernelUse &Use) {
  return fmt::format("pragmatune_entry_{}", *Use.Clauses.Kernel);
}

} // namespace

std::string KernelUse::epilogue(const Config &Values) const {
  if (!needsEpilogue(*this))
    return "";
  Config Chosen = Values;
  // The clauses use the parameters' names in the first.
  if (Choice)
    Chosen.emplace(Choice->Param.Name, Choice->Param.Values[0]);
  return fmt::format("auto *{} = {};\n", entryName(*this),
                     Clauses.File.instantiate(Entry, Chosen));
}

const FunctionDecl *KernelUse::findIn(Snapshot &Parse) const {
  if (!needsEpilogue(*this)) {
    const auto Found =
        Parse.declarations().named("::" + Clauses.KernelName, isKernel);
    return Found.empty() ? nullptr : cast<FunctionDecl>(Found[0]->Node);
  }
  const auto *Pointer =
      dyn_cast_or_null<VarDecl>(Parse.global(entryName(*this)));
  const auto *Address =
      Pointer && Pointer->getInit()
          ? dyn_cast<UnaryOperator>(Pointer->getInit()->IgnoreParenCasts())
          : nullptr;
  auto *Found = Address
                    ? dyn_cast_or_null<FunctionDecl>(
                          Address->getSubExpr()->getReferencedDeclOfCallee())
                    : nullptr;
  // A body fails to instantiate where it calls what only a toolkit declares.
  // The signature is sound, and extraction reports the errors that are real.
  if (Found && Found->isTemplateInstantiation() &&
      !Found->getTemplateInstantiationPattern()->isInvalidDecl())
    Found->setInvalidDecl(false);
  return Found;
}

KernelUse findKernel(Model &File, std::size_t Index) {
  const Clause &C = File.File.Clauses[Index];
  const ClauseItem &Named = C.Items[0];
  const Scope S{File, Scope::Mode::Clause, C.Parent->Begin, {}, {}, Index};
  if (const BoundTunable *T = File.tunable(Named.Name.Text); T && T->Broken)
    throw SourceError{};
  else if (T && T->NamesKernels)
    return findChoice(S, Named, *T);
  const Declaration &Found = kernelNamed(S, Named);
  KernelUse Use{S, cast<FunctionDecl>(Found.Node), Named.Name,
                Found.QualifiedName + spelling(Named.Value),
                (File.dialect() == Language::OpenCL ? "" : "&") +
                    Found.QualifiedName};
  Use.Clauses.KernelName = Found.QualifiedName;
  if (const TemplateDecl *Template = Use.Function->getDescribedTemplate())
    addTemplateArguments(Use, *Template, Named.Value);
  else if (!Named.Value.empty())
    reject(Named.Value[0].Location, "'{}' is not a template", Named.Name.Text);
  else if (S.parse()
               .declarations()
               .named("::" + Found.QualifiedName, isKernel)
               .size() > 1)
    Use.Entry = castToOwnType(*Use.Function, Use.Entry);
  return Use;
}

Scope instantiation(const Scope &S, const TemplateDecl &Template,
                    TokenSpan Arguments) {
  const std::vector<Tokens> Given = argumentList(S, Arguments);
  Scope Inside = S.inSource(Template.getLocation());
  Inside.Template = S.parse()
                        .sources()
                        .getExpansionRange(Template.getSourceRange())
                        .getAsRange();
  Inside.TemplateArguments.clear();
  for (const auto [I, Formal] :
       llvm::enumerate(*Template.getTemplateParameters())) {
    const BoundTunable *T = S.File.tunable(*Formal);
    const TemplateArgumentLoc *Default = defaultArgument(*Formal);
    Local Bound;
    if (Formal->isParameterPack())
      break;
    if (I < Given.size())
      Bound = argumentOf(S, *Formal, Given[I]);
    else if (T && T->isType())
      Bound = {valueOf(*T).Value, {}, Code{placeholder(T->Param.Name)}};
    else if (T)
      Bound = Local::of(valueOf(*T));
    else if (Default)
      Bound =
          argumentOf(Inside, *Formal, S.parse().lex(Default->getSourceRange()));
    Inside.TemplateArguments[Formal->getNameAsString()] = std::move(Bound);
  }
  return Inside;
}

} // namespace pragmatune
