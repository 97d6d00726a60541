// The tuning loop against a recording, and how well a run did.

#ifndef PRAGMATUNE_RUNTIME_TUNE_REPLAY_H
#define PRAGMATUNE_RUNTIME_TUNE_REPLAY_H

#include "runtime/recording/Recording.h"
#include "runtime/tune/BudgetedSearch.h"

#include <unordered_map>

namespace pragmatune {

struct ReplayStep {
  /// A position in the recording.
  std::size_t Index;
  /// The recorded seconds of this step and all before it.
  double Seconds;
};
using ReplayRun = std::vector<ReplayStep>;

struct Checkpoints {
  /// Ascending.
  std::vector<double> At;
  /// Otherwise they count evaluations.
  bool InSeconds = false;

  /// About ten round numbers, and Limit: 40, 60, ... 220 for 220.
  static Checkpoints upTo(double Limit, bool InSeconds);
};

class Replayer {
public:
  /// Data must have a valid time, and outlive this.
  explicit Replayer(const Recording &Data);

  /// Exactly the recorded configurations.
  const Space &space() const { return Domain; }

  /// Keeps so many proposals Outstanding, and answers the oldest first.
  ReplayRun run(Strategy &Chooser, const SearchLimits &Limits,
                std::size_t Outstanding) const;

  /// At each checkpoint, the mean over Runs of 1 - optimum / best so far. That
  /// is 1 while everything has failed.
  std::vector<double> regrets(const std::vector<ReplayRun> &Runs,
                              const Checkpoints &Marks) const;

private:
  const Recording &Data;
  Space Domain;
  double OptimumMs;
  std::unordered_map<Point, std::size_t, PointHash> Indices;
};

} // namespace pragmatune

#endif
