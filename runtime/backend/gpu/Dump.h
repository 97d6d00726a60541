// Keeps all that is compiled for a GPU in the folder `$PRAGMATUNE_GPU_DUMP`, so
// that a failure can be studied on a machine without one. Where that variable
// is not set, nothing is written.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_DUMP_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_DUMP_H

#include "runtime/backend/gpu/Binary.h"

namespace pragmatune {

std::string dumpFolder();

/// Writes NAME.cu, NAME.json and NAME.bin, where NAME is the binary's digest.
/// After a failure it writes the first two, under the digest of the source.
void dumpAttempt(const CompileJob &Job, const Attempt &Result);

} // namespace pragmatune

#endif
