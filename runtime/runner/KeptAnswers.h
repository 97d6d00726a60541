// The answer of a slow reference is kept in the user's cache folder, so that
// tuning again after an edit of the kernel need not wait for it.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_KEPTANSWERS_H
#define PRAGMATUNE_RUNTIME_RUNNER_KEPTANSWERS_H

#include "runtime/runner/DeviceSession.h"

namespace pragmatune {

/// Returns what Compute does: a part for each of L's arguments in the default
/// configuration, and one more.
std::vector<Bytes>
findOrComputeAnswer(const DeviceSession &Session, const Launch &L,
                    const std::function<std::vector<Bytes>()> &Compute);

} // namespace pragmatune

#endif
