// The parts of a review that need the source. docs/lint-checks.md says what
// each check finds. Where one cannot follow the code, it is silent.

#ifndef PRAGMATUNE_PRAGMAS_LINT_REVIEWERS_H
#define PRAGMATUNE_PRAGMAS_LINT_REVIEWERS_H

#include "pragmas/Review.h"
#include "pragmas/lower/File.h"
#include "pragmas/lower/HostCode.h"

namespace pragmatune {

/// One kernel with a launch description.
struct ReviewedKernel {
  const KernelUse &Use;
  /// With this launch alone.
  const Plan &Alone;
  /// The kernel and the device functions that it may call.
  std::vector<const clang::FunctionDecl *> Definitions;
  std::vector<HostLaunch> HostLaunches;
  /// The tokens of each of Definitions.
  std::vector<Tokens> Functions;

  const Launch &launch() const { return Alone.Launches[0]; }
  Snapshot &parse() const { return Use.Clauses.parse(); }
  /// Such a kernel is taken to stride over what its grid leaves out.
  bool readsGridSize() const;
  FileRange rangeOf(TokenSpan Run) const;
  /// Returns Run as an expression over tunables, if it is one.
  std::optional<Expr> lower(TokenSpan Run, clang::SourceLocation Where) const;
  /// Returns the names in E that are no tunables.
  std::set<std::string> sizesIn(const Expr &E) const;
};

/// Returns E with each of Tunables at its default.
Expr withDefaults(const Expr &E,
                  const std::vector<const BoundTunable *> &Tunables);

/// Fills in Tunable::Use, and adds to Into.
void reviewFile(const Lowering &File, Review &Into);

void noteUses(const Lowering &File);
void findUnrollMacros(const Snapshot &Parse, Review &Into);
void assumeHostLaunches(const ReviewedKernel &Kernel, Review &Into);
/// Described has all the file's descriptions, and All its launches.
void assumeIndirectLaunches(const ReviewedKernel &Kernel,
                            const std::vector<KernelUse> &Described,
                            const std::multimap<std::string, HostLaunch> &All,
                            Review &Into);
void assumeHostAllocations(const ReviewedKernel &Kernel, Review &Into);
void assumeSharedOptIn(const ReviewedKernel &Kernel, Review &Into);
void assumeClusterOptIn(const ReviewedKernel &Kernel, Review &Into);
void assumeOneDefinition(const ReviewedKernel &Kernel, Review &Into);
void assumePowersOfTwo(const ReviewedKernel &Kernel, Review &Into);
void assumeGridCovers(const ReviewedKernel &Kernel, Review &Into);
void findWarpLiterals(const ReviewedKernel &Kernel, Review &Into);

} // namespace pragmatune

#endif
