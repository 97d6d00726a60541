#include "pragmas/lint/Reviewers.h"

#include "pragmas/lint/FileRanges.h"
#include "pragmas/lower/Reach.h"
#include "pragmas/lower/Reader.h"

using namespace clang;

namespace pragmatune {
namespace {

std::vector<Tokens> functionsOf(const KernelUse &Use) {
  const Snapshot &Parse = Use.Clauses.parse();
  std::vector<Tokens> Functions = {tokensOf(Parse, *Use.Function)};
  for (const std::string &Word :
       reach(Use.Clauses.File, Functions[0], Use.Function->getEndLoc()).Words)
    for (const Declaration *D :
         Parse.declarations().named(Word, isDeviceFunction))
      if (!isKernel(*D->Node))
        Functions.push_back(tokensOf(Parse, *D->Node));
  return Functions;
}

/// Other launches of a template are of other instantiations, unless there is
/// only the one.
std::vector<HostLaunch>
launchesOf(const KernelUse &Use, const Lowering &File,
           const std::multimap<std::string, HostLaunch> &All) {
  const std::string &Name = Use.Clauses.KernelName;
  if (Use.Clauses.parse().declarations().named("::" + Name, isKernel).size() >
      1)
    return {};
  std::vector<HostLaunch> Named, Alike;
  for (const auto &[Bare, Launch] :
       llvm::make_range(All.equal_range(bareName(Name))))
    if (abbreviates(Launch.Kernel.Text, Name))
      (Name + spelling(Launch.TemplateArguments) == Use.Name ? Alike : Named)
          .push_back(Launch);
  const bool IsOnly =
      Named.size() == 1 &&
      std::ranges::count(File.Kernels, Use.Function, &KernelUse::Function) == 1;
  return Alike.empty() && IsOnly ? Named : Alike;
}

} // namespace

FileRange ReviewedKernel::rangeOf(TokenSpan Run) const {
  return fileRangeOf(Run, parse().sources());
}

std::optional<Expr>
ReviewedKernel::lower(TokenSpan Run, SourceLocation Where,
                      const std::vector<std::string> &Sizes) const {
  Scope S = Use.Clauses.inSource(Where);
  for (const std::string &Size : Sizes)
    S.Names[Size] = {Expr::name(Size)};
  try {
    return Run.empty() ? std::nullopt
                       : std::optional(pragmatune::lower(S, Run));
  } catch (const SourceError &) {
    return std::nullopt;
  } catch (const Error &) {
    return std::nullopt;
  }
}

void reviewFile(const Lowering &File, Review &Into) {
  const Snapshot &Parse = File.File.parse();
  noteUses(File);
  findUnrollMacros(Parse, Into);
  const auto Launches = hostLaunches(Parse);
  for (const auto [Use, Described] :
       llvm::zip_equal(File.Kernels, File.Result.Launches)) {
    const ReviewedKernel Kernel{Use, Described.Alone, functionsOf(Use),
                                launchesOf(Use, File, Launches)};
    Into.Kernels[Use.Name] = Kernel.rangeOf(Use.Written);
    for (const auto Check : {assumeHostLaunches, assumePowersOfTwo,
                             assumeGridCovers, findWarpLiterals})
      Check(Kernel, Into);
  }
}

} // namespace pragmatune
