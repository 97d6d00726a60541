// How the best configuration of each device and size does on the others.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_CARRYOVER_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_CARRYOVER_H

#include "runtime/analysis/Worth.h"
#include "runtime/store/Portability.h"

namespace pragmatune {

/// The matrix covers so many, since it grows with the square.
constexpr std::size_t MostCompared = 100;

struct CarryOver {
  /// A configuration's speed as a share of the best, on each subject: 0 where
  /// it fails, and nothing where it was not tried.
  using Shares = std::vector<std::optional<double>>;
  /// Of each subject's best.
  std::vector<Shares> Matrix;
  /// Absent where none has a time on all.
  std::optional<PortableConfig> Portable;
  Shares OfPortable;
};

/// There is a Worth for each subject, and they have the same parameters.
CarryOver assessCarryOver(const std::vector<const Subject *> &All,
                          const std::vector<const Worth *> &Worths);

} // namespace pragmatune

#endif
