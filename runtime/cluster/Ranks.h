// Runs a command over MPI: rank 0 searches, and every rank lends it a device.

#ifndef PRAGMATUNE_CLUSTER_RANKS_H
#define PRAGMATUNE_CLUSTER_RANKS_H

#include "runtime/cluster/MessageRouter.h"

namespace pragmatune {

/// The part of one rank in a job. Rank 0 calls Work, with a DeviceThread for
/// each rank; the others serve until that ends. A rank that is silent for
/// TimeoutSeconds is lost, which is thrown as Error once Work is done. Call it
/// while the program has one thread.
void runOnRanks(const DeviceThreadHooks &Hooks, double TimeoutSeconds,
                const std::function<void(MessageRouter &)> &Work);

} // namespace pragmatune

#endif
