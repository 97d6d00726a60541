// The entry point of `tune` and of every harness.

#ifndef PRAGMATUNE_TUNE_TUNE_H
#define PRAGMATUNE_TUNE_TUNE_H

#include "runtime/tune/Options.h"
#include "runtime/tune/Result.h"

namespace pragmatune {

/// Tunes the plans that Options select, updates their tuned files, and prints
/// the results.
std::vector<TuneResult> tune(const std::vector<Plan> &Plans,
                             TuneOptions Options);

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_TUNE_H
