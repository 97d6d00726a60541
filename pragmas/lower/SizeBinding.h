// Finds the problem sizes that are compiled into a kernel: its template
// arguments, and the macros and constants that its code uses.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_SIZEBINDING_H
#define PRAGMATUNE_PRAGMAS_LOWER_SIZEBINDING_H

#include "pragmas/lower/Description.h"

namespace pragmatune {

/// A size's values from all `problem` clauses, in the form of a `param`.
struct SizeClause {
  Tokens Values;
  Clause AsParam;
};

/// The bindings point into Storage. Reports its mistakes.
std::vector<Binding> bindCompiledSizes(const AnnotatedFile &File,
                                       std::deque<SizeClause> &Storage,
                                       Reporter &Report);

/// Lists the compiled sizes that D declares. Those that only other kernels
/// declare get the source's value.
void settleCompiledSizes(const Model &File, Description &D);

} // namespace pragmatune

#endif
