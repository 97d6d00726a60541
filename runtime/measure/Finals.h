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

/// Returns the time of a finalist that has any. Finalists run for different
/// numbers of rounds, while the device's speed drifts. So each is compared,
/// round by round, with the one that ran longest, and that ratio is multiplied
/// by the latter's median. Any two of these times can be divided.
Estimate finalTime(const std::vector<Finalist> &Field, std::size_t Index);
/// The same, with its median energy.
Reading finalReading(const std::vector<Finalist> &Field, std::size_t Index);

struct Verdict {
  std::size_t Winner = 0;
  /// The one with the best finalReading, whose lead may be noise.
  std::size_t Leader = 0;
};

/// Field[0] is the default, and has times. It stays unless another beats it by
/// more than noise, or it is barred. Otherwise the leader wins.
Verdict decide(const std::vector<Finalist> &Field);

/// Returns the default's finalTime over that of Index. The interval is that of
/// their ratios, round by round.
Estimate speedUp(const std::vector<Finalist> &Field, std::size_t Index);

} // namespace pragmatune

#endif
