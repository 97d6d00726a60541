// Finds tree reductions in the AST: loops that halve a stride, and pair each
// element with the one a stride away.

#ifndef PRAGMATUNE_PRAGMAS_LINT_HALVINGLOOPS_H
#define PRAGMATUNE_PRAGMAS_LINT_HALVINGLOOPS_H

#include "pragmas/lint/Reviewers.h"

namespace pragmatune {

struct HalvingLoop {
  /// The number of elements that it reduces, and the source that gives that.
  Expr Count;
  clang::SourceRange Written;
  /// The configurations in which the function gets to the loop.
  Expr When;
};

/// Leaves out loops that deal with odd counts, and those that are beyond us.
std::vector<HalvingLoop> findHalvingLoops(const ReviewedKernel &Kernel,
                                          const clang::FunctionDecl &Function);

} // namespace pragmatune

#endif
