// What a search may know before it measures anything.

#ifndef PRAGMATUNE_TUNE_GUIDANCE_H
#define PRAGMATUNE_TUNE_GUIDANCE_H

#include "runtime/search/Strategy.h"
#include "runtime/store/Store.h"
#include "runtime/store/TunedFile.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

/// The block and the other amounts that the plan's launches give each point.
/// The context points into T.
SearchContext launchContext(const Task &T, std::size_t SizeIndex);

/// Results of other devices, sizes, versions and kernels that say something of
/// Domain, the most relevant first.
std::vector<Prior> gatherPriors(const Study &Own, const Space &Domain,
                                Store &Stored,
                                const std::vector<TunedResult> &Tuned);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_GUIDANCE_H
