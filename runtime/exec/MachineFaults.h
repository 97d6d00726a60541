// Tells the faults of the machine from those of a variant. Only the latter may
// go on record, since a stored failure is never tried again.

#ifndef PRAGMATUNE_RUNTIME_EXEC_MACHINEFAULTS_H
#define PRAGMATUNE_RUNTIME_EXEC_MACHINEFAULTS_H

#include "runtime/measure/Measurement.h"

namespace pragmatune {

/// Returns whether Failure says that a disk is full or the like, which would
/// fail any variant.
bool blamesMachine(const Measurement &Failure);

/// Returns whether a worker or its compiler was killed from outside or ran out
/// of memory. That is the variant's fault only if it happens again.
bool mayBePassing(const Measurement &Failure);

} // namespace pragmatune

#endif
