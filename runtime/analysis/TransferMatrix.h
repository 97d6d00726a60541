// How the best configuration of each device and size does on the others.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_TRANSFERMATRIX_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_TRANSFERMATRIX_H

#include "runtime/analysis/TuningGain.h"
#include "runtime/store/Portability.h"

namespace pragmatune {

/// The matrix covers so many, since it grows with the square.
constexpr std::size_t MostCompared = 100;

struct TransferMatrix {
  /// A configuration's speed as a share of the best, on each recording: 0 where
  /// it fails, and nothing where it was not tried.
  using Shares = std::vector<std::optional<double>>;
  /// Of each recording's best.
  std::vector<Shares> Matrix;
  /// Absent where none has a time on all.
  std::optional<PortableConfig> Portable;
  Shares OfPortable;
};

/// There is a TuningGain for each recording, and they have the same parameters.
TransferMatrix assessTransfer(const std::vector<const RankedRecording *> &All,
                              const std::vector<const TuningGain *> &Gains);

} // namespace pragmatune

#endif
