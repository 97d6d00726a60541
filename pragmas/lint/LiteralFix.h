#ifndef PRAGMATUNE_PRAGMAS_LINT_LITERALFIX_H
#define PRAGMATUNE_PRAGMAS_LINT_LITERALFIX_H

#include "pragmas/lint/Reviewers.h"

namespace pragmatune {

/// Returns an edit with which Run, a host's resolved expression, equals Wanted.
/// It has a tunable, by name or by a mark, where Run has its value or one less.
std::optional<Replacement> followTunable(const ReviewedKernel &Kernel,
                                         const HostScope &Code, TokenSpan Run,
                                         const Expr &Wanted);

} // namespace pragmatune

#endif
