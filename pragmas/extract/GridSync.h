// Finds out whether a kernel waits for its whole grid, which needs a launch
// with every block resident. Merely indexing by the grid's group does not.

#ifndef PRAGMATUNE_PRAGMAS_EXTRACT_GRIDSYNC_H
#define PRAGMATUNE_PRAGMAS_EXTRACT_GRIDSYNC_H

#include <clang/AST/Decl.h>

namespace pragmatune {

/// Follows the functions that Kernel calls. A grid that goes to a call which
/// the parse could not resolve is taken to be waited for.
bool synchronizesGrid(const clang::FunctionDecl &Kernel);

} // namespace pragmatune

#endif
