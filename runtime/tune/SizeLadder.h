// The small, awkward sizes at which finalists are verified.
//
// A kernel may be right only where a size is a multiple of something, by design
// or by mistake. So the sizes come in rungs: those of the first rung are odd,
// and those of each later one are odd multiples of a larger number.

#ifndef PRAGMATUNE_RUNTIME_TUNE_SIZELADDER_H
#define PRAGMATUNE_RUNTIME_TUNE_SIZELADDER_H

#include "runtime/plan/Value.h"

namespace pragmatune {

struct SizeRung {
  /// Each size that varies is a multiple of this, as far as its tuned value is.
  std::int64_t Multiple = 1;
  /// One step above and one below a round number, so that both a short and a
  /// long tail occur, and last one that is smaller than most blocks.
  std::vector<Problem> Problems;
};

struct SizeLadder {
  /// The sizes that vary. The others keep their tuned values, or follow these.
  std::vector<std::string> Names;
  std::vector<SizeRung> Rungs;
};

/// Returns a ladder on which all sizes vary together and, where P has several,
/// one for each. No size is above its value in Tuned. Device has `device.*`.
/// Growth multiplies the limit that keeps the sizes small.
std::vector<SizeLadder> sizeLadders(const Plan &P, const Problem &Tuned,
                                    const Bindings &Device,
                                    std::int64_t Growth = 1);

} // namespace pragmatune

#endif
