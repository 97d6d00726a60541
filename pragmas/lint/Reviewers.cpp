#include "pragmas/lint/Reviewers.h"

#include "pragmas/lint/FileRanges.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"

using namespace clang;

namespace pragmatune {
namespace {

std::vector<const FunctionDecl *> functionsOf(const KernelUse &Use) {
  const Snapshot &Parse = Use.Clauses.parse();
  std::vector<const FunctionDecl *> Functions = {Use.Function};
  for (const std::string &Word :
       reach(Use.Clauses.File, tokensOf(Parse, *Use.Function),
             Use.Function->getEndLoc())
           .Words)
    for (const Declaration *D :
         Parse.declarations().named(Word, isDeviceFunction))
      if (!isKernel(*D->Node))
        Functions.push_back(cast<FunctionDecl>(D->Node));
  return Functions;
}

} // namespace

bool ReviewedKernel::readsGridSize() const {
  return llvm::any_of(Functions, [](const Tokens &Function) {
    return contains(
        Function,
        "gridDim|hipGridDim_x|get_global_size|get_num_groups|this_grid");
  });
}

FileRange ReviewedKernel::rangeOf(TokenSpan Run) const {
  return fileRangeOf(Run, parse().sources());
}

std::optional<Expr> ReviewedKernel::lower(TokenSpan Run,
                                          SourceLocation Where) const {
  return tryLower(Use.Clauses.inSource(Where), Run);
}

std::set<std::string> ReviewedKernel::sizesIn(const Expr &E) const {
  std::set<std::string> Names = E.names();
  std::erase_if(Names, [&](const std::string &Name) {
    return Use.Clauses.File.tunable(Name);
  });
  return Names;
}

Expr withDefaults(const Expr &E,
                  const std::vector<const BoundTunable *> &Tunables) {
  std::map<std::string, Expr> Defaults;
  for (const BoundTunable *T : Tunables)
    Defaults.emplace(T->Param.Name, Expr::literal(T->Param.Default));
  return E.substitute(Defaults);
}

void reviewFile(const Lowering &File, Review &Into) {
  const Snapshot &Parse = File.File.parse();
  noteUses(File);
  findUnrollMacros(Parse, Into);
  const auto Launches = hostLaunches(File.File);
  for (const auto &[Name, Host] : Launches)
    Into.ParsedGrids.insert(
        fileRangeOf(Host.Grid.take_front(), Parse.sources()));
  for (const auto [Use, Described] :
       llvm::zip_equal(File.Kernels, File.Result.Launches)) {
    ReviewedKernel Kernel{Use, Described.Alone, functionsOf(Use),
                          launchesOf(Use, File.Kernels, Launches)};
    for (const FunctionDecl *Function : Kernel.Definitions)
      Kernel.Functions.push_back(tokensOf(Parse, *Function));
    Into.Kernels[Use.Name] = Kernel.rangeOf(Use.Written);
    if (Kernel.HostLaunches.empty())
      Into.Uncompared.push_back(Use.Name);
    for (const auto Check :
         {assumeHostLaunches, assumeHostAllocations, assumeSharedOptIn,
          assumeClusterOptIn, assumeOneDefinition, assumePowersOfTwo,
          assumeGridCovers, findWarpLiterals})
      Check(Kernel, Into);
    assumeIndirectLaunches(Kernel, File.Kernels, Launches, Into);
  }
}

} // namespace pragmatune
