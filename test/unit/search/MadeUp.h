// Made-up recordings, and runs against them.

#ifndef PRAGMATUNE_TEST_UNIT_SEARCH_MADEUP_H
#define PRAGMATUNE_TEST_UNIT_SEARCH_MADEUP_H

#include "runtime/tune/Replay.h"

#include <cmath>

namespace pragmatune {

using Numbers = std::vector<std::int64_t>;
/// Zero is a failure, and a negative time leaves the configuration out.
using Timing = std::function<double(const Numbers &)>;

/// Parameter number I is named PI, and takes 1 to Counts[I].
inline Recording madeUp(const Numbers &Counts, const Timing &Time) {
  std::vector<std::string> Names;
  std::int64_t Total = 1;
  for (const std::int64_t Count : Counts) {
    Names.push_back("P" + std::to_string(Names.size()));
    Total *= Count;
  }
  RecordingBuilder Rows(Names);
  for (std::int64_t Index = 0; Index < Total; ++Index) {
    Numbers Values;
    for (std::int64_t Rest = Index; const std::int64_t Count : Counts) {
      Values.push_back(1 + Rest % Count);
      Rest /= Count;
    }
    if (const double Ms = Time(Values); Ms >= 0)
      Rows.add({Values.begin(), Values.end()},
               {.Outcome = Ms > 0 ? Status::Ok : Status::LaunchFailed,
                .TimeMs = {Ms},
                .RunSeconds = 1});
  }
  return std::move(Rows).finish({});
}

/// A tilted bowl with its bottom at (3, 5, 2, 4), a restriction, and a corner
/// that fails.
inline double bowl(const Numbers &V) {
  if (V[0] * V[1] > 30)
    return -1;
  if (V[2] + V[3] > 8)
    return 0;
  const auto Off = [](double Ratio) { return std::abs(std::log(Ratio)); };
  return 1 + Off(V[0] * V[1] / 15.0) + Off(V[0] / 3.0) / 2 + Off(V[2] / 2.0) +
         Off(V[3] / 4.0);
}
inline const Numbers BowlCounts = {7, 7, 5, 5};

struct Trials {
  std::size_t Budget = 40, Seeds = 6, Outstanding = 1;
  std::vector<Prior> Priors;
};

inline std::vector<ReplayRun>
replayed(const Recording &Data, const std::string &Name, const Trials &How) {
  const Replayer Player(Data);
  SearchContext Context{.Domain = Player.space(), .Priors = How.Priors};
  std::vector<ReplayRun> Runs;
  for (; Context.Seed < How.Seeds; ++Context.Seed)
    Runs.push_back(Player.run(*makeStrategy(Name, Context),
                              {.Budget = How.Budget}, How.Outstanding));
  return Runs;
}

/// At the end of the budget.
inline double regret(const Recording &Data, const std::string &Name,
                     const Trials &How = {}) {
  return Replayer(Data).regrets(replayed(Data, Name, How),
                                {{double(How.Budget)}})[0];
}

inline std::vector<std::size_t> indices(const ReplayRun &Run) {
  std::vector<std::size_t> Result;
  Result.reserve(Run.size());
  for (const ReplayStep &Step : Run)
    Result.push_back(Step.Index);
  return Result;
}

} // namespace pragmatune

#endif
