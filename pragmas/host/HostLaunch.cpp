#include "pragmas/host/HostLaunch.h"

#include "pragmas/host/Dependencies.h"

using namespace clang;

namespace pragmatune {
namespace {

/// Far more than people chain, and few enough that doubling at each is quick.
constexpr int MostVariables = 64;

constexpr StringRef LaunchFunctions =
    "cudaLaunchKernel|cudaLaunchCooperativeKernel|hipLaunchKernel|"
    "hipLaunchCooperativeKernel";

class Resolver {
public:
  Resolver(const HostLaunch &Launch, HostLaunch::Renaming Rename)
      : Launch(Launch), Rename(Rename) {}

  std::optional<Tokens> resolve(TokenSpan Run) {
    Tokens Result;
    for (; !Run.empty(); Run = Run.drop_front()) {
      const Token &T = Run[0];
      const std::optional<std::string> Name =
          T.isIdentifier() ? Rename(T) : std::nullopt;
      const VarDecl *Variable = Name ? nullptr : variable(T);
      if (!Variable) {
        Result.push_back(T);
        Result.back().Text = Name.value_or(T.Text);
        continue;
      }
      std::optional<Tokens> Inner;
      if (startsWith(Run.drop_front(), ". x|y|z")) {
        Inner = axis(T, Run[2].Text[0] - 'x');
        Run = Run.drop_front(2);
      } else if (const std::optional<Tokens> Written = initialiser(*Variable)) {
        Inner = resolve(withoutBrackets(*Written));
      }
      if (!Inner || Inner->empty())
        return std::nullopt;
      splice(Result, std::move(*Inner), T, Result.empty() && Run.size() == 1);
    }
    return Result;
  }

  std::optional<std::vector<Tokens>> axes(TokenSpan Run) {
    if (const VarDecl *Variable =
            Run.size() == 1 && !Rename(Run[0]) ? variable(Run[0]) : nullptr) {
      const std::optional<Tokens> Written = initialiser(*Variable);
      return Written ? axes(*Written) : std::nullopt;
    }
    if (startsWith(Run, "dim3 (|{"))
      Run = Run.drop_front();
    std::vector<Tokens> Result;
    for (const TokenSpan Part : split(withoutBrackets(Run), ",")) {
      std::optional<Tokens> Resolved = resolve(Part);
      if (!Resolved || Resolved->empty())
        return std::nullopt;
      Result.push_back(std::move(*Resolved));
    }
    return Result;
  }

private:
  /// Null also for a constant at file scope, which has its own meaning.
  const VarDecl *variable(const Token &T) const {
    const Declaration *D =
        T.isIdentifier()
            ? Launch.Parse->declarations().visible(
                  T.Text, T.Location,
                  [](const NamedDecl &N) { return isa<VarDecl>(N); })
            : nullptr;
    if (!D || (isConstant(*D->Node) && !D->Node->getParentFunctionOrMethod() &&
               cast<VarDecl>(D->Node)->getType()->isScalarType()))
      return nullptr;
    return cast<VarDecl>(D->Node);
  }

  bool isAssigned(const VarDecl &Variable) const {
    const TokenSpan Whole = *Launch.Function;
    for (const auto [I, T] : llvm::enumerate(Whole)) {
      if (I == 0 || T != Variable.getName() ||
          T.Location == Variable.getLocation())
        continue;
      TokenSpan Rest = Whole.drop_front(I + 1);
      Rest = Rest.drop_front(startsWith(Rest, ". x|y|z") ? 2 : 0);
      if ((startsWith(Rest, "=|+=|-=|*=|/=|>>=|<<=|++|--") ||
           startsWith(Whole.drop_front(I - 1), "&|++|--")) &&
          variable(T) == &Variable)
        return true;
    }
    return false;
  }

  std::optional<Tokens> initialiser(const VarDecl &Variable) {
    if (++Read > MostVariables || isa<ParmVarDecl>(Variable) ||
        Variable.getLocation().isMacroID() || isAssigned(Variable) ||
        (!Variable.isLocalVarDecl() && !isConstant(Variable)))
      return std::nullopt;
    const Tokens Written =
        Launch.Parse->lex({Variable.getLocation(), Variable.getEndLoc()});
    if (Written.size() < 3)
      return std::nullopt;
    return TokenSpan(Written).drop_front(Written[1] == "=" ? 2 : 1).vec();
  }

  std::optional<Tokens> axis(const Token &Variable, std::size_t Index) {
    const auto All = axes(Variable);
    if (!All)
      return std::nullopt;
    return Index < All->size()
               ? (*All)[Index]
               : Tokens{{Token::Class::Number, "1", Variable.Location}};
  }

  static void splice(Tokens &Into, Tokens Inner, const Token &Replaced,
                     bool Alone) {
    if (!Alone && Inner.size() > 1) {
      Inner[0].SpaceBefore = false;
      Inner.insert(Inner.begin(),
                   {Token::Class::Punctuation, "(", Replaced.Location});
      Inner.push_back({Token::Class::Punctuation, ")", Replaced.Location});
    }
    Inner[0].SpaceBefore = Replaced.SpaceBefore;
    llvm::append_range(Into, Inner);
  }

  const HostLaunch &Launch;
  HostLaunch::Renaming Rename;
  int Read = 0;
};

/// Takes a name and its template arguments off the front of Run.
bool takeKernel(TokenSpan &Run, HostLaunch &Launch) {
  const std::optional<Token> Name = takeName(Run);
  if (!Name)
    return false;
  Launch.Kernel = *Name;
  if (startsWith(Run, "<")) {
    Launch.TemplateArguments = Run.take_front(templateEnd(Run, 0).value_or(0));
    Run = Run.drop_front(Launch.TemplateArguments.size());
  }
  return true;
}

/// The launch that Run starts with, if any.
bool readLaunch(TokenSpan Run, HostLaunch &Launch) {
  std::vector<TokenSpan> Geometry;
  if (startsWith(Run, "hipLaunchKernelGGL (")) {
    constexpr std::size_t Leading = 5;
    const std::vector<TokenSpan> Parts = split(inside(Run, 1), ",");
    if (Parts.size() < Leading)
      return false;
    Run = withoutBrackets(
        Parts[0].drop_front(startsWith(Parts[0], "HIP_KERNEL_NAME")));
    if (!takeKernel(Run, Launch) || !Run.empty())
      return false;
    Geometry.assign(Parts.begin() + 1, Parts.begin() + Leading);
    Launch.Arguments.assign(Parts.begin() + Leading, Parts.end());
  } else if (startsWith(Run, LaunchFunctions.str() + " (")) {
    const std::vector<TokenSpan> Parts = split(inside(Run, 1), ",");
    if (Parts.size() < 4)
      return false;
    Run = Parts[0];
    if (startsWith(Run, "( void|const"))
      Run = Run.drop_front(closingBracket(Run, 0) + 1);
    Run = withoutBrackets(Run.drop_front(startsWith(Run, "&")));
    if (!takeKernel(Run, Launch) || !Run.empty())
      return false;
    Geometry = {Parts[1], Parts[2], Parts.size() > 4 ? Parts[4] : TokenSpan()};
  } else {
    if (!takeKernel(Run, Launch))
      return false;
    // The name may be in parentheses.
    Run = Run.drop_while([](const Token &T) { return T == ")"; });
    if (!startsWith(Run, "<<<"))
      return false;
    const std::size_t End = llvm::find(Run, ">>>") - Run.begin();
    if (!startsWith(Run.drop_front(End), ">>> ("))
      return false;
    Geometry = split(Run.slice(1, End - 1), ",");
    Launch.Arguments = split(inside(Run, End + 1), ",");
  }
  Geometry.resize(3);
  Launch.Grid = Geometry[0];
  Launch.Block = Geometry[1];
  Launch.Shared = Geometry[2];
  return !Launch.Grid.empty() && !Launch.Block.empty();
}

bool hasLaunch(TokenSpan Run) {
  return contains(Run, "<<<|hipLaunchKernelGGL|" + LaunchFunctions.str());
}

/// Returns whether Use names a macro of the user's that leads to a launch.
bool isLaunchMacro(const Snapshot &Parse, const Token &Use,
                   SourceLocation Where, int Depth = 0) {
  constexpr int MostMacros = 3;
  const MacroInfo *Macro =
      Use.isIdentifier() ? Parse.visibleMacro(Use.Text, Where) : nullptr;
  if (!Macro || Depth == MostMacros ||
      !Parse.isUsers(Macro->getDefinitionLoc()))
    return false;
  const Tokens Body = Parse.body(*Macro);
  return hasLaunch(Body) || llvm::any_of(Body, [&](const Token &Inner) {
           return isLaunchMacro(Parse, Inner, Where, Depth + 1);
         });
}

Tokens withLaunchMacrosExpanded(const Snapshot &Parse, TokenSpan Run,
                                MacroExpansion Expand) {
  Tokens Result;
  while (!Run.empty()) {
    TokenSpan Use = Run.take_front();
    if (isLaunchMacro(Parse, Run[0], Run[0].Location)) {
      if (startsWith(Run.drop_front(), "("))
        Use = Run.take_front(closingBracket(Run, 1) + 1);
      llvm::append_range(Result, Expand(Use));
    } else {
      Result.push_back(Run[0]);
    }
    Run = Run.drop_front(Use.size());
  }
  return Result;
}

/// Returns the kernels that a launch's variable or parameter may hold.
std::set<std::string> kernelsBehind(const HostLaunch &Launch) {
  const Declarations &Index = Launch.Parse->declarations();
  std::set<std::string> Kernels;
  for (const std::string_view Word :
       wordsBehind(wordsOf(Launch.Kernel), wordsOf(*Launch.Function)))
    if (!Index.named(std::string(Word), isKernel).empty())
      Kernels.emplace(Word);
  if (!Kernels.empty())
    return Kernels;
  const std::string Helper = Launch.Caller->getNameAsString();
  for (const FunctionDecl *D : hostFunctions(*Launch.Parse)) {
    const Tokens Function = tokensOf(*Launch.Parse, *D);
    for (TokenSpan Run = Function; !Run.empty(); Run = Run.drop_front())
      if (D != Launch.Caller && startsWith(Run, Helper + " (|<"))
        for (const Token &T :
             Run.take_until([](const Token &End) { return End == ";"; }))
          if (T.isIdentifier() && !Index.named(T.Text, isKernel).empty())
            Kernels.insert(T.Text);
  }
  return Kernels;
}

} // namespace

std::optional<Tokens> HostLaunch::resolve(TokenSpan Run,
                                          Renaming Rename) const {
  return Resolver(*this, Rename).resolve(Run);
}

std::optional<std::vector<Tokens>> HostLaunch::axes(TokenSpan Run,
                                                    Renaming Rename) const {
  return Resolver(*this, Rename).axes(Run);
}

std::multimap<std::string, HostLaunch> hostLaunches(const Snapshot &Parse,
                                                    MacroExpansion Expand) {
  std::multimap<std::string, HostLaunch> Found;
  const auto Add = [&](HostLaunch Launch) {
    const std::string Name = bareName(Launch.Kernel.Text);
    if (!Parse.declarations().named(Name, isKernel).empty()) {
      Found.emplace(Name, std::move(Launch));
      return;
    }
    // The name may be that of a choice among kernels.
    if (Launch.Kernel.IsMarked || !Parse.macros(Name).empty())
      Found.emplace(Name, Launch)->second.Kernel.Text = Name;
    if (Launch.Kernel.IsMarked)
      return;
    if (llvm::any_of(Launch.Arguments,
                     [](TokenSpan Given) { return contains(Given, "..."); }))
      Launch.Arguments.clear();
    for (const std::string &Kernel : kernelsBehind(Launch))
      Found.emplace(Kernel, Launch)->second.Kernel.Text = Kernel;
  };
  for (const FunctionDecl *D : hostFunctions(Parse)) {
    const auto Function = std::make_shared<Tokens>(tokensOf(Parse, *D));
    if (Expand)
      *Function = withLaunchMacrosExpanded(Parse, *Function, Expand);
    const TokenSpan Run = *Function;
    if (!hasLaunch(Run))
      continue;
    for (std::size_t I = 1; I < Run.size(); ++I)
      if (HostLaunch Launch{&Parse, Function, D};
          Run[I].isIdentifier() && Run[I - 1] != "::" &&
          readLaunch(Run.drop_front(I), Launch))
        Add(std::move(Launch));
  }
  return Found;
}

} // namespace pragmatune
