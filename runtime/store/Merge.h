// Brings results from another machine together with ours. Merging the same
// ones again changes nothing.

#ifndef PRAGMATUNE_RUNTIME_STORE_MERGE_H
#define PRAGMATUNE_RUNTIME_STORE_MERGE_H

#include "runtime/store/Store.h"
#include "runtime/store/TunedFile.h"

namespace pragmatune {

struct MergeCounts {
  std::size_t Added = 0, Known = 0;
  /// Those of Known that differ from ours, which stay.
  std::size_t Conflicts = 0;
};

/// Of two measurements of one configuration, the later stays.
MergeCounts mergeStore(Store &Ours, Store &Theirs);

/// Of two results for one kernel, device, size and fingerprint, the better
/// winner stays, with the finalists of both. Where their objectives differ,
/// ours stays.
MergeCounts mergeTuned(std::vector<TunedResult> &Ours,
                       const std::vector<TunedResult> &Theirs);

} // namespace pragmatune

#endif
