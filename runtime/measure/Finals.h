// The search's best results are lucky ones, and were taken minutes apart. So
// the finalists are timed afresh, in turn, and only those times decide.

#ifndef PRAGMATUNE_RUNTIME_MEASURE_FINALS_H
#define PRAGMATUNE_RUNTIME_MEASURE_FINALS_H

#include "runtime/measure/Measurement.h"

#include <functional>
#include <vector>

namespace pragmatune {

struct Finalist {
  /// Lower is better.
  std::function<double(const Reading &)> Cost = &Reading::Ms;
  /// It is timed for the record, and cannot win.
  bool Barred = false;
  /// One for each round that it stayed in. Empty where it failed.
  std::vector<double> TimesMs;
  /// Of the same rounds, where energy is measured.
  std::vector<double> Joules;

  Reading round(std::size_t I) const {
    return {TimesMs[I],
            I < Joules.size() ? std::optional(Joules[I]) : std::nullopt};
  }
};

/// Fills in the rounds. Sample times a finalist once, and gives nothing where
/// it fails.
void runFinals(
    std::vector<Finalist> &Field,
    const std::function<std::optional<Reading>(std::size_t)> &Sample);

struct Verdict {
  std::size_t Winner = 0;
  /// The one with the best median, whose lead may be noise.
  std::size_t Leader = 0;
};

/// Field[0] is the default, and has times. It stays unless another beats it by
/// more than noise, or it is barred.
Verdict decide(const std::vector<Finalist> &Field);

/// Baseline's time over Other's, round by round.
Estimate speedUp(const Finalist &Baseline, const Finalist &Other);

} // namespace pragmatune

#endif
