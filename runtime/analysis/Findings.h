// Everything that `report` says, as numbers.

#ifndef PRAGMATUNE_RUNTIME_ANALYSIS_FINDINGS_H
#define PRAGMATUNE_RUNTIME_ANALYSIS_FINDINGS_H

#include "runtime/analysis/Difficulty.h"
#include "runtime/analysis/Influence.h"
#include "runtime/analysis/TransferMatrix.h"
#include "runtime/check/Blame.h"

namespace pragmatune {

/// A value that is much more common among failures than among the rest.
struct FailurePattern {
  /// As in "TILE = 8".
  std::string Description;
  double OfFailing = 0, OfWorking = 0;
};

struct FailureKind {
  Status Outcome;
  /// The row of the first.
  std::size_t Example = 0;
  /// Among so many of them. With fewer than all, or fewer than all that
  /// passed, Sampled is set.
  std::size_t Examined = 0;
  bool Sampled = false;
  std::vector<Blame> Causes;
  std::vector<FailurePattern> Tendencies;
};

/// Billions a second, or 0 where it is not known.
struct Peaks {
  double Flops = 0, Bytes = 0;
};

/// Of one recording.
struct Assessment {
  RankedRecording Of;
  TuningGain Gain;
  Influence Parameters;
  /// Absent where Of is not whole, or is too large.
  std::optional<Landscape> Terrain;
  Convergence Progress;
  /// Rows, as frontOf gives them.
  std::vector<std::size_t> Front;
  StatusCounts Counts{};
  std::vector<FailureKind> Failures;
  /// Its seconds are the sums over all results.
  Measurement Spent;
  /// Left for the caller to fill in.
  Peaks Peak;
};

/// Of the recordings of one kernel.
struct KernelFindings {
  std::string Name;
  std::vector<const Assessment *> Members;
  /// Other recordings have its name, but other parameters or other code.
  bool HasNamesake = false;
  TransferMatrix Transfer;
  std::vector<Parameter> Narrower;
};

struct Findings {
  /// In the order of the recordings.
  std::vector<std::unique_ptr<Assessment>> Each;
  std::vector<KernelFindings> Kernels;
};

/// Each of All has a valid time, and outlives the result. See Subject for
/// Whole.
Findings analyzeRecordings(const std::vector<Recording> &All,
                           std::optional<bool> Whole);

} // namespace pragmatune

#endif
