// Verifies finalists away from the size at which they were tuned, since the
// program that gets their values runs at other sizes too.
//
// Each climbs the ladders of SizeLadder.h until it agrees with the right answer
// on a rung. Sizes at which a restriction or the default fails are skipped. One
// that disagreed on a lower rung has failed, unless the default is the one that
// needs the larger multiple.

#ifndef PRAGMATUNE_RUNTIME_TUNE_OTHERSIZES_H
#define PRAGMATUNE_RUNTIME_TUNE_OTHERSIZES_H

#include "runtime/tune/ProblemSearch.h"

namespace pragmatune {

/// Adds the failure of each of Finalists to Checks, or that it has none. It
/// leaves another problem selected on Exec, and may throw LeadLost.
void verifyAtOtherSizes(const ProblemSearch &Search, Executor &Exec,
                        const std::vector<Config> &Finalists, bool AsShipped,
                        FinalChecks &Checks);

} // namespace pragmatune

#endif
