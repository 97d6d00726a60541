// The configurations in which a kernel waits for its whole grid.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_GRIDSYNCCONDITION_H
#define PRAGMATUNE_PRAGMAS_LOWER_GRIDSYNCCONDITION_H

#include "pragmas/extract/Extractor.h"
#include "pragmas/lower/Kernels.h"

namespace pragmatune {

/// Returns Source::SynchronizesGrid for Code, which is that of Use. It parses
/// the file for each way in which the tunables choose among branches.
ExprText gridSyncCondition(const KernelUse &Use, const Extract &Code);

} // namespace pragmatune

#endif
