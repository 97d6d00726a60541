// The parts of a review that need the source. docs/lint.md says what each check
// finds. Where one cannot follow the code, it is silent.

#ifndef PRAGMATUNE_PRAGMAS_LINT_REVIEWERS_H
#define PRAGMATUNE_PRAGMAS_LINT_REVIEWERS_H

#include "pragmas/Review.h"
#include "pragmas/lint/HostLaunch.h"
#include "pragmas/lower/File.h"

namespace pragmatune {

/// One kernel with a launch description.
struct ReviewedKernel {
  const KernelUse &Use;
  /// With this launch alone.
  const Plan &Alone;
  /// The kernel and the device functions that it may call.
  std::vector<Tokens> Functions;
  std::vector<HostLaunch> HostLaunches;

  const Launch &launch() const { return Alone.Launches[0]; }
  Snapshot &parse() const { return Use.Clauses.parse(); }
  FileRange rangeOf(TokenSpan Run) const;
  /// Run as an expression over tunables and Sizes, if it is one.
  std::optional<Expr> lower(TokenSpan Run, clang::SourceLocation Where,
                            const std::vector<std::string> &Sizes = {}) const;
};

/// Fills in Tunable::Use, and adds to Into.
void reviewFile(const Lowering &File, Review &Into);

void noteUses(const Lowering &File);
void findUnrollMacros(const Snapshot &Parse, Review &Into);
void assumeHostLaunches(const ReviewedKernel &Kernel, Review &Into);
void assumePowersOfTwo(const ReviewedKernel &Kernel, Review &Into);
void assumeGridCovers(const ReviewedKernel &Kernel, Review &Into);
void findWarpLiterals(const ReviewedKernel &Kernel, Review &Into);

} // namespace pragmatune

#endif
