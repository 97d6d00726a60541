// What came of tuning one plan at one size.

#ifndef PRAGMATUNE_TUNE_RESULT_H
#define PRAGMATUNE_TUNE_RESULT_H

#include "runtime/measure/Measurement.h"
#include "runtime/store/FinalChecks.h"
#include "runtime/store/TunedFile.h"
#include "runtime/tune/Objective.h"

namespace pragmatune {

/// A verified configuration.
struct RankedConfig {
  Config Values;
  Estimate TimeMs;
  std::optional<double> EnergyJ;
  /// The value of `minimize` or `maximize`, where the plan has one.
  std::optional<double> Score;
  /// The default's time over this one's.
  Estimate SpeedUp;
  /// It was timed in the finals. Otherwise its time is the search's.
  bool Final = false, Rough = false;
  Resources Usage;
  std::vector<Figure> Figures;
};

struct Failure {
  Config Values;
  Status Outcome;
  std::string Message;
};

/// A configuration that would have beaten the winner, had it been right at
/// other sizes too.
struct ForgoneWinner {
  Config Values;
  SizeFailure Why;
  /// The winner's time over its own, as the search measured it.
  double Gain = 1;
};

/// Seconds. The stages of the search are summed over the workers.
struct Timings {
  double Answer = 0, Search = 0, Finals = 0;
  double Compile = 0, Verify = 0, Run = 0;
};

struct TuneResult {
  std::shared_ptr<const Plan> Kernels;
  std::string Title;
  /// What goes into the tuned file.
  TunedResult Tuned;
  /// The winner first, then the other finalists, and then the best of the rest.
  std::vector<RankedConfig> Ranking;
  RankedConfig Default;
  /// Where energy is measured: those that nothing beats in both time and
  /// energy, the fastest first.
  std::vector<RankedConfig> Front;
  /// Another looked better than the default, but by no more than noise.
  bool WithinNoise = false;
  std::size_t Measured = 0, Reused = 0;
  /// How many configurations each device measured, by its number, and the names
  /// of those devices.
  std::map<std::size_t, std::size_t> CountByDevice;
  std::vector<std::string> DeviceNames;
  bool OnRanks = false;
  StatusCounts Counts{};
  /// The first of each kind.
  std::vector<Failure> Examples;
  /// How many finalists failed at other sizes, and the best of those that were
  /// ahead of the winner.
  std::size_t FailedAtOtherSizes = 0;
  std::optional<ForgoneWinner> BestForgone;
  /// FinalChecks::HadOtherSize.
  bool HadOtherSize = false;
  /// FinalChecks::Races.
  std::map<Config, RaceVerdict> Races;
  /// Why the search ended.
  std::string Stop;
  Timings Spent;
  /// The devices to tune again on, before the portable values are settled.
  std::set<std::string> Unsettled;
};

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_RESULT_H
