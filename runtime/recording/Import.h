#ifndef PRAGMATUNE_RUNTIME_RECORDING_IMPORT_H
#define PRAGMATUNE_RUNTIME_RECORDING_IMPORT_H

#include "runtime/recording/Recording.h"
#include "runtime/store/Merge.h"

namespace pragmatune {

/// Adds another tuner's results, in a study that no run of ours has. A
/// configuration that the study has already keeps its result.
MergeCounts importRecording(Store &Ours, const Recording &Data);

} // namespace pragmatune

#endif
