// Chooses the block and the grid of a reference kernel.
//
// A reference kernel borrows the geometry clauses of the tuned kernel, but its
// code does not follow the tunables in them: `threads(n / ITEMS)` suits a naive
// kernel only while ITEMS is 1. So those tunables are pinned at values that
// suit the reference, and baking new defaults does not move them.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_REFERENCEGEOMETRY_H
#define PRAGMATUNE_RUNTIME_RUNNER_REFERENCEGEOMETRY_H

#include "runtime/measure/Elements.h"
#include "runtime/runner/DeviceSession.h"

namespace pragmatune {

/// Runs a launch's kernel (Stage::Run) or its reference (Stage::Reference) in a
/// configuration. Returns each argument's contents, or none if not compared.
using KernelRunner = std::function<std::vector<Bytes>(const Config &, Stage)>;

struct ReferenceRun {
  /// The values that the reference is launched with, whatever the variant's.
  Config Pinned;
  std::vector<Bytes> Outputs;
};

/// Runs L's reference kernel on the default configuration's arguments. It tries
/// the values that served last time, then the defaults, then others from the
/// smallest up, until the reference agrees with the default configuration. If
/// none does, the run that wrote most is the answer. Throws Error if all fail.
ReferenceRun runReferenceKernel(DeviceSession &Session, const Launch &L,
                                const KernelRunner &Run);

} // namespace pragmatune

#endif
