#include "pragmas/lower/HostCode.h"

#include "pragmas/host/Dependencies.h"
#include "pragmas/lower/Macros.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"
#include "pragmas/lower/Terms.h"
#include "runtime/plan/CompiledSizes.h"
#include "runtime/plan/Formula.h"
#include "runtime/space/PlanSpace.h"

using namespace clang;

namespace pragmatune {
namespace {

Expr presenceOrFalse(Model &File, SourceLocation Location) try {
  return presence(File, Location);
} catch (const SourceError &) {
  return Expr::literal(false);
}

bool hasNoLint(const Snapshot &Parse, SourceLocation Location) {
  const auto [File, Offset] = Parse.sources().getDecomposedLoc(Location);
  const StringRef Rest = Parse.sources().getBufferData(File).drop_front(Offset);
  return Rest.substr(0, Rest.find_first_of("\r\n")).contains("NOLINT");
}

bool isHostVariable(const NamedDecl &D) {
  const auto *Variable = dyn_cast<VarDecl>(&D);
  return Variable && Variable->isFileVarDecl() && !D.getLangOpts().OpenCL &&
         !(isConstant(D) && Variable->getType()->isScalarType()) &&
         !D.hasAttr<CUDADeviceAttr>() && !D.hasAttr<CUDASharedAttr>() &&
         !D.hasAttr<CUDAConstantAttr>();
}

} // namespace

std::set<std::string> readByHost(Model &File) {
  std::set<std::string> Names;
  const Declarations &Index = File.parse().declarations();
  for (const Declaration *D : Index.all([&](const NamedDecl &N) {
         return (isHostFunction(N) && !File.isReference(N)) ||
                isHostVariable(N);
       }))
    for (const Token &T : tokensOf(File.parse(), *D->Node)) {
      const auto Declared = T.isIdentifier()
                                ? Index.named(T.Text)
                                : std::vector<const Declaration *>();
      // Host functions have their own turn, and a definition is no use.
      if (!T.isIdentifier() ||
          llvm::any_of(Declared, [&](const Declaration *Same) {
            return isKernel(*Same->Node) || isHostFunction(*Same->Node) ||
                   Same->Location == T.Location;
          }))
        continue;
      for (const Expr &Factor : reach(File, T, T.Location).Factors)
        Names.merge(Factor.names());
    }
  return Names;
}

std::multimap<std::string, HostLaunch> hostLaunches(Model &File) {
  return hostLaunches(File.parse(), [&](TokenSpan Use) {
    try {
      return expandMacros({File, Scope::Mode::Source, Use[0].Location}, Use);
    } catch (const SourceError &) {
      return Use.vec();
    }
  });
}

std::vector<HostLaunch>
launchesOf(const KernelUse &Use, const std::vector<KernelUse> &Kernels,
           const std::multimap<std::string, HostLaunch> &All) {
  const std::string &Name =
      Use.Choice ? Use.Written.Text : Use.Clauses.KernelName;
  if (llvm::count_if(
          Use.Clauses.parse().declarations().named("::" + Name, isKernel),
          [](const Declaration *D) { return isDeviceFunction(*D->Node); }) > 1)
    return {};
  std::vector<HostLaunch> Named, Alike;
  for (const auto &[Bare, Launch] :
       llvm::make_range(All.equal_range(bareName(Name))))
    if (abbreviates(Launch.Kernel.Text, Name))
      (Name + spelling(Launch.TemplateArguments) == Use.Name ? Alike : Named)
          .push_back(Launch);
  // Other launches of a template are of other instantiations, unless there is
  // only the one, or the description is of them all.
  const bool IsOfSizes = llvm::any_of(
      Use.Clauses.File.placeholders(Use.Entry), [&](const std::string &Each) {
        return Use.Clauses.File.tunable(Each)->IsSize;
      });
  const bool IsOnly =
      (Named.size() == 1 || IsOfSizes) &&
      std::ranges::count(Kernels, Use.Function, &KernelUse::Function) == 1;
  std::vector<HostLaunch> &Found = Alike.empty() && IsOnly ? Named : Alike;
  const bool HasSeveral = Found.size() > 1;
  std::erase_if(Found, [&](const HostLaunch &Host) {
    const bool WarmsUp =
        HasSeveral && spelling(Host.Grid) == "1" && spelling(Host.Block) == "1";
    return WarmsUp || tunedPresence(Use.Clauses.File, Host.Kernel.Location);
  });
  return Found;
}

HostScope::HostScope(const KernelUse &Use, const Plan &Alone,
                     const HostLaunch &Host)
    : Use(Use), Alone(Alone), Host(Host) {
  std::set<StringRef> Passed;
  for (const auto [Formal, Given] :
       llvm::zip(Use.Function->parameters(), Host.Arguments)) {
    Passed.insert(Formal->getName());
    if (Given.size() == 1 && llvm::is_contained(Alone.Sizes, Formal->getName()))
      SizeOf[Given[0].Text] = Formal->getName();
  }
  // A size that the kernel does not take goes by its name.
  for (const ParmVarDecl *Formal : Host.Caller->parameters())
    if (llvm::is_contained(Alone.Sizes, Formal->getName()) &&
        !Passed.contains(Formal->getName()))
      SizeOf.emplace(Formal->getName(), Formal->getName());
}

std::optional<std::string> HostScope::rename(const Token &T) const {
  if (T.IsMarked)
    return T.Text;
  if (const auto Size = SizeOf.find(T.Text); Size != SizeOf.end())
    return Size->second;
  const Declaration *D = Host.Parse->declarations().visible(T.Text, T.Location);
  if (D && Use.Clauses.File.tunable(*D->Node))
    return T.Text;
  return std::nullopt;
}

std::optional<std::vector<Tokens>> HostScope::axes(TokenSpan Run) const {
  return Host.axes(Run, [&](const Token &T) { return rename(T); });
}

std::optional<Expr> HostScope::lower(TokenSpan Run) const {
  const std::optional<Tokens> Resolved =
      Host.resolve(Run, [&](const Token &T) { return rename(T); });
  return Resolved ? lowerResolved(*Resolved) : std::nullopt;
}

std::optional<Expr> HostScope::lowerResolved(TokenSpan Run) const {
  Scope S = Use.Clauses.inSource(Host.Kernel.Location);
  for (const std::string &Size : Alone.Sizes)
    S.Names[Size] = {Expr::name(Size)};
  return tryLower(S, Run);
}

std::vector<HostScope::TemplateArgument> HostScope::templateArguments() const
    try {
  const TemplateDecl *Template = Use.Function->getDescribedFunctionTemplate();
  if (!Template || Host.TemplateArguments.empty())
    return {};
  const Scope Launched =
      instantiation(Use.Clauses.inSource(Host.Kernel.Location), *Template,
                    Host.TemplateArguments);
  std::vector<TemplateArgument> Found;
  for (const auto &[Name, Ours] : Use.Clauses.TemplateArguments)
    if (const auto Theirs = Launched.TemplateArguments.find(Name);
        Ours.Lowered && !isLiteral(*Ours.Lowered) &&
        Theirs != Launched.TemplateArguments.end() && Theirs->second.Lowered)
      Found.push_back({Name, *Ours.Lowered, *Theirs->second.Lowered});
  return Found;
} catch (const SourceError &) {
  // The host's own template parameters decide these.
  return {};
}

Bindings HostScope::fixedSizes() const {
  Bindings Fixed;
  const auto KeepName = [](const Token &) {
    return std::optional<std::string>();
  };
  for (const TokenSpan Given : Host.Arguments)
    if (Given.size() == 1 && SizeOf.contains(Given[0].Text))
      if (const std::optional<Tokens> Resolved = Host.resolve(Given, KeepName))
        if (const std::optional<Expr> Size =
                tryLower(Use.Clauses.inSource(Host.Kernel.Location), *Resolved);
            Size && isLiteral(*Size))
          Fixed[SizeOf.at(Given[0].Text)] = Size->value();
  for (const auto &[Name, Ours, Theirs] : templateArguments())
    if (isCompiledSize(Alone, Ours.str()) && isLiteral(Theirs))
      Fixed[Ours.str()] = Theirs.value();
  return Fixed;
}

bool HostScope::holdsByDefault(const Expr &Claim) const try {
  return llvm::all_of(problemsOf(Alone, nullptr), [&](Bindings Declared) {
    Bindings Known = fixedSizes();
    Known.merge(Declared);
    Known.merge(Use.Clauses.File.defaults());
    return toInteger(evaluate(Claim, Known)) != 0;
  });
} catch (const Error &) {
  return false;
}

/// Returns whether other host code may decide the value of Word.
bool HostScope::comesFromElsewhere(const std::string &Word) const {
  if (SizeOf.contains(Word) ||
      llvm::any_of(Host.Arguments, [&](TokenSpan Given) {
        return llvm::is_contained(Given, Word);
      }))
    return false;
  if (Word != "x" && Word != "y" && Word != "z" &&
      contains(*Host.Function, ".|-> " + Word))
    return true;
  const Declaration *D =
      Host.Parse->declarations().visible(Word, Host.Kernel.Location);
  if (!D)
    return false;
  const auto *Variable = dyn_cast<VarDecl>(D->Node);
  return Variable
             ? !Variable->isLocalVarDecl() && !isConstant(*Variable)
             : isa<FunctionDecl, FieldDecl, NonTypeTemplateParmDecl>(D->Node);
}

bool HostScope::reaches(TokenSpan Run, const BoundTunable &T) const {
  Tokens Behind;
  for (const std::string_view Word :
       wordsBehind(wordsOf(Run), wordsOf(*Host.Function)))
    Behind.push_back(
        {Token::Class::Identifier, std::string(Word), Host.Kernel.Location});
  return llvm::any_of(
      reach(Use.Clauses.File, Behind, Host.Kernel.Location).Factors,
      [&](const Expr &Factor) {
        return Factor.names().contains(T.Param.Name);
      });
}

bool HostScope::repeats(TokenSpan Run, const BoundTunable &T) const {
  return hasLiteral(wordsBehind(wordsOf(Run), wordsOf(*Host.Function)),
                    T.Param.Default);
}

std::vector<const BoundTunable *>
HostScope::ignoredBy(TokenSpan Run, const Expr &Wanted) const {
  Model &File = Use.Clauses.File;
  const std::vector<std::string_view> Code = wordsOf(*Host.Function);
  Tokens Behind;
  bool IsOpen = false;
  for (const std::string_view Word : wordsBehind(wordsOf(Run), Code)) {
    // The look-up of a tuned header follows every tunable.
    if (Word.starts_with("tuned_"))
      return {};
    Behind.push_back(
        {Token::Class::Identifier, std::string(Word), Host.Kernel.Location});
    IsOpen |= comesFromElsewhere(Behind.back().Text);
  }
  std::set<std::string> Reached;
  for (const Expr &Factor : reach(File, Behind, Host.Kernel.Location).Factors)
    Reached.merge(Factor.names());
  const std::string MainFile =
      Host.Parse->unit().realPath(Host.Parse->sources().getMainFileID());
  std::vector<const BoundTunable *> Ignored;
  for (const std::string &Name : Wanted.names())
    if (const BoundTunable *T = File.tunable(Name);
        T && !T->IsSize && !T->Sites.empty() && !Reached.contains(Name) &&
        (!IsOpen || repeats(Run, *T) ||
         (!T->Use.OnHost && T->Definition.File == MainFile)))
      Ignored.push_back(T);
  return Ignored;
}

std::vector<Restriction> liftHostAsserts(const KernelUse &Use,
                                         const Plan &Alone,
                                         const HostLaunch &Host) {
  Model &File = Use.Clauses.File;
  const HostScope Code(Use, Alone, Host);
  const TokenSpan Run = *Host.Function;
  std::vector<Restriction> Found;
  const Token *Launch = Host.Grid.data();
  for (std::size_t I = 1; I < Run.size(); ++I) {
    // A block without the launch may be skipped at run time.
    if (Run[I] == "{" &&
        (&Run[I] > Launch || Run.data() + closingBracket(Run, I) < Launch))
      I = closingBracket(Run, I);
    if (I >= Run.size() ||
        !startsWith(Run.drop_front(I - 1), ";|{|} assert (") ||
        hasNoLint(File.parse(), Run[I].Location) ||
        !isLiteral(presenceOrFalse(File, Run[I].Location), true))
      continue;
    const TokenSpan Whole = inside(Run, I + 1);
    const bool IsConjunction =
        split(Whole, "||").size() == 1 && split(Whole, "?").size() == 1;
    for (const TokenSpan Claim :
         IsConjunction ? split(Whole, "&&") : std::vector{Whole})
      if (const std::optional<Expr> Condition = Code.lower(Claim);
          Condition &&
          llvm::any_of(
              Condition->names(),
              [&](const std::string &Name) { return File.tunable(Name); }) &&
          Code.holdsByDefault(*Condition))
        Found.push_back({truth(*Condition).str(), spelling(Claim), "assert",
                         File.parse().describe(Run[I].Location)});
  }
  return Found;
}

} // namespace pragmatune
