// Restrictions that the source already states. What cannot be lifted is left to
// the compiler.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_LIFTING_H
#define PRAGMATUNE_PRAGMAS_LOWER_LIFTING_H

#include "pragmas/lower/Kernels.h"

namespace pragmatune {

/// From `static_assert` and `#error`, in the file and the templates it uses.
std::vector<Restriction> liftAssertions(Model &File,
                                        const std::vector<KernelUse> &Kernels);

/// From `__launch_bounds__` and `reqd_work_group_size`. Throws SourceError
/// where no configuration could meet them.
std::vector<Restriction> launchBounds(const KernelUse &Use,
                                      const std::vector<ExprText> &Block);

/// Returns the product of the arguments of `__cluster_dims__`, if it has any.
std::optional<Expr> clusterBlocks(const KernelUse &Use);

} // namespace pragmatune

#endif
