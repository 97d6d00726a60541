// The check `launch-mismatch`, where a launch cannot be compared with its
// description: its grid comes from afar, it is of another kernel that shares
// the grid or the block, or it names a choice among kernels.

#include "pragmas/host/Patterns.h"
#include "pragmas/lint/Reviewers.h"
#include "runtime/plan/Formula.h"
#include "runtime/plan/Uses.h"

using namespace clang;

namespace pragmatune {
namespace {

/// Returns the integer tunables that the block has and a rewrite can change.
std::vector<const BoundTunable *> sidesOfBlock(const ReviewedKernel &Kernel) {
  std::vector<const BoundTunable *> Sides;
  for (const ExprText &Text : Kernel.launch().Block)
    for (const std::string &Name : namesIn(Text))
      if (const BoundTunable *T = Kernel.Use.Clauses.File.tunable(Name);
          T && !T->IsSize && !T->Sites.empty() &&
          std::holds_alternative<std::int64_t>(T->Param.Default))
        Sides.push_back(T);
  return Sides;
}

void assume(const ReviewedKernel &Kernel, Op Relation, const BoundTunable &T,
            const Value &V, TokenSpan Where, std::string Message,
            Review &Into) {
  Into.Assumptions.push_back(
      {Kernel.Use.Name,
       Expr::apply(Relation, {Expr::name(T.Param.Name), Expr::literal(V)})
           .str(),
       {"launch-mismatch", Kernel.rangeOf(Where), std::move(Message)}});
}

bool hasUnknownGrid(const ReviewedKernel &Kernel, const HostLaunch &Host) {
  const HostScope Code(Kernel.Use, Kernel.Alone, Host);
  const std::optional<std::vector<Tokens>> Axes = Code.axes(Host.Grid);
  return !Axes || llvm::any_of(*Axes, [&](const Tokens &Axis) {
    return !Code.lowerResolved(Axis);
  });
}

/// Returns what the calls of Host's function pass for its grid, if that is a
/// parameter.
std::vector<Tokens> gridsOfCallers(const ReviewedKernel &Kernel,
                                   const HostLaunch &Host) {
  const ArrayRef<ParmVarDecl *> Formals = Host.Caller->parameters();
  const std::size_t Index =
      llvm::find_if(Formals,
                    [&](const ParmVarDecl *Formal) {
                      return spelling(Host.Grid) == Formal->getName();
                    }) -
      Formals.begin();
  std::vector<Tokens> Grids;
  if (Index == Formals.size())
    return Grids;
  for (const FunctionDecl *D : hostFunctions(Kernel.parse())) {
    const Tokens Body =
        D == Host.Caller ? Tokens() : tokensOf(Kernel.parse(), *D);
    for (TokenSpan Run = Body; Run.size() > 1; Run = Run.drop_front())
      if (Run[0] == Host.Caller->getNameAsString() && Run[1] == "(")
        if (const std::vector<TokenSpan> Given = split(inside(Run, 1), ",");
            Index < Given.size())
          Grids.push_back(Given[Index].vec());
  }
  return Grids;
}

void assumeGridsFromAfar(const ReviewedKernel &Kernel,
                         const std::multimap<std::string, HostLaunch> &All,
                         Review &Into) {
  const auto IsUnknown = [&](const HostLaunch &Host) {
    return hasUnknownGrid(Kernel, Host);
  };
  if (Kernel.readsGridSize() || (!Kernel.HostLaunches.empty() &&
                                 llvm::none_of(Kernel.HostLaunches, IsUnknown)))
    return;
  const auto CountIn = [](const auto &Some, const FunctionDecl *D) {
    return llvm::count_if(
        Some, [&](const HostLaunch &Host) { return Host.Caller == D; });
  };
  for (const BoundTunable *T : sidesOfBlock(Kernel)) {
    const std::int64_t Old = toInteger(T->Param.Default);
    const std::string Message = fmt::format(
        "this grid, which may be that of '{}', does not follow '{}'",
        Kernel.Use.Name, T->Param.Name);
    for (const HostLaunch &Host : Kernel.HostLaunches)
      for (const Tokens &Grid : gridsOfCallers(Kernel, Host))
        if (Grid.size() == 1 && Grid[0].Kind == Token::Class::Number &&
            !Kernel.launch().Threads.empty())
          assume(Kernel, Op::Equal, *T, Old, Grid, Message, Into);
    for (const FunctionDecl *D : hostFunctions(Kernel.parse())) {
      // A function that launches other kernels makes its grids for those.
      if (CountIn(llvm::make_second_range(All), D) >
          CountIn(Kernel.HostLaunches, D))
        continue;
      const Tokens Body = tokensOf(Kernel.parse(), *D);
      if (Kernel.HostLaunches.empty() &&
          !llvm::is_contained(Body, bareName(Kernel.Use.Clauses.KernelName)))
        continue;
      for (TokenSpan Run = Body; Old > 2 && Run.size() > 3;
           Run = Run.drop_front())
        if (startsWith(Run, fmt::format("{} ) / {}", Old - 1, Old)) ||
            startsWith(Run, fmt::format("{0} - 1 ) / {0}", Old)))
          assume(Kernel, Op::Equal, *T, Old, Run.take_front(), Message, Into);
    }
  }
}

/// Returns the value of Run, if it is an integer that no tunable changes.
std::optional<std::int64_t> fixedValue(const ReviewedKernel &Kernel,
                                       TokenSpan Run) try {
  const std::optional<Expr> E =
      Run.empty() ? std::nullopt : Kernel.lower(Run, Run[0].Location);
  if (!E || !E->names().empty())
    return std::nullopt;
  return toInteger(evaluate(*E, {}));
} catch (const Error &) {
  return std::nullopt;
}

/// Other, which is never run, has T as its block's side along Axis. Its code
/// may be written for the side that it has now.
void assumeBlockFits(const ReviewedKernel &Kernel, const NamedDecl &Other,
                     const BoundTunable &T, char Axis, Review &Into) {
  const std::int64_t Old = toInteger(T.Param.Default);
  const auto Assume = [&](Op Relation, TokenSpan Run, std::int64_t Side) {
    assume(Kernel, Relation, T, Side, Run,
           fmt::format("'{}' is launched with '{}' threads, but it has no "
                       "description and is written for {}",
                       Other.getNameAsString(), T.Param.Name, Side),
           Into);
  };
  const auto AssumeWithin = [&](TokenSpan Run) {
    if (const auto Most = fixedValue(Kernel, Run); Most && *Most >= Old)
      Assume(Op::LessEqual, Run, *Most);
  };
  const auto AssumeStride = [&](TokenSpan Run) {
    if (fixedValue(Kernel, Run) == Old)
      Assume(Op::Equal, Run, Old);
  };
  const Tokens Code = tokensOf(Kernel.parse(), Other);
  const bool ReadsBlockSize = contains(Code, "blockDim");
  const std::string IndexTimes = fmt::format("blockIdx . {} *", Axis),
                    TimesIndex = fmt::format("* blockIdx . {}", Axis);
  bool IsInShared = false;
  for (TokenSpan Run = Code; Run.size() > 4; Run = Run.drop_front()) {
    IsInShared = Run[0] == "__shared__" || (IsInShared && Run[0] != ";");
    if (IsInShared && Run[0] == "[")
      AssumeWithin(inside(Run, 0));
    if (startsWith(Run, "__launch_bounds__ ("))
      AssumeWithin(firstExpression(Run.drop_front(2)));
    if (!ReadsBlockSize && startsWith(Run, IndexTimes))
      AssumeStride(Run.slice(4, 1));
    else if (!ReadsBlockSize && startsWith(Run.drop_front(), TimesIndex))
      AssumeStride(Run.take_front());
  }
}

void assumeGridFollowsBlock(const ReviewedKernel &Kernel, const HostScope &Code,
                            const HostLaunch &Host, const BoundTunable &T,
                            Review &Into) {
  const bool GridFollows = Code.reaches(Host.Grid, T);
  if (GridFollows != Code.reaches(Host.Block, T) &&
      Code.repeats(GridFollows ? Host.Block : Host.Grid, T))
    assume(Kernel, Op::Equal, T, T.Param.Default, Host.Kernel,
           fmt::format("only one of this launch's grid and block follows '{}'",
                       T.Param.Name),
           Into);
}

/// A kernel with no description may be launched with the grid, or the block, of
/// one that has.
void assumeOtherLaunches(const ReviewedKernel &Kernel,
                         const std::vector<KernelUse> &Described,
                         const std::multimap<std::string, HostLaunch> &All,
                         Review &Into) {
  for (const auto &[Name, Host] : All) {
    const auto Others = Kernel.parse().declarations().named(Name, isKernel);
    if (Others.empty() || llvm::any_of(Others, [&](const Declaration *D) {
          return llvm::any_of(Described, [&](const KernelUse &Use) {
            return Use.mayBe(*D->Node);
          });
        }))
      continue;
    const bool ReadsGridSize = llvm::any_of(Others, [&](const Declaration *D) {
      return contains(tokensOf(Kernel.parse(), *D->Node), "gridDim");
    });
    const HostScope Code(Kernel.Use, Kernel.Alone, Host);
    const std::vector<Tokens> Sides =
        Code.axes(Host.Block).value_or(std::vector<Tokens>());
    for (const BoundTunable *T : sidesOfBlock(Kernel)) {
      if (!ReadsGridSize &&
          !llvm::is_contained(T->UnmeasuredKernels, Others[0]->QualifiedName))
        assumeGridFollowsBlock(Kernel, Code, Host, *T, Into);
      for (const auto [Side, Axis] : llvm::zip(Sides, StringRef("xyz")))
        if (const std::optional<Expr> Threads = Code.lowerResolved(Side);
            Threads && Threads->str() == Expr::name(T->Param.Name).str())
          for (const Declaration *D : Others)
            assumeBlockFits(Kernel, *D->Node, *T, Axis, Into);
    }
  }
}

void assumeChoicesAreDeclared(const ReviewedKernel &Kernel, Review &Into) {
  const BoundTunable *Choice = Kernel.Use.Choice;
  for (const HostLaunch &Host :
       Choice ? Kernel.HostLaunches : std::vector<HostLaunch>())
    for (const auto [V, Function] :
         llvm::zip(Choice->Param.Values, Kernel.Use.Alternatives))
      if (Kernel.parse().sources().isBeforeInTranslationUnit(
              Host.Kernel.Location, Function->getFirstDecl()->getLocation()))
        assume(
            Kernel, Op::NotEqual, *Choice, V, Host.Kernel,
            fmt::format("'{}' is declared only after this launch", toString(V)),
            Into);
}

} // namespace

void assumeIndirectLaunches(const ReviewedKernel &Kernel,
                            const std::vector<KernelUse> &Described,
                            const std::multimap<std::string, HostLaunch> &All,
                            Review &Into) {
  assumeGridsFromAfar(Kernel, All, Into);
  assumeOtherLaunches(Kernel, Described, All, Into);
  assumeChoicesAreDeclared(Kernel, Into);
}

} // namespace pragmatune
