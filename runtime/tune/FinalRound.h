// The finals of one problem. A search's best times are lucky ones, so the
// default, the leaders and the guests from other sizes and devices are verified
// again, also at other sizes and for races, and timed in turn on one device.
// Ranking.h makes a result of that.
//
// On a GPU the search uses the run-time compiler, which is quick, and the
// finals use the compiler of the user's build, whose machine code often
// differs.

#ifndef PRAGMATUNE_RUNTIME_TUNE_FINALROUND_H
#define PRAGMATUNE_RUNTIME_TUNE_FINALROUND_H

#include "runtime/measure/Finals.h"
#include "runtime/tune/RaceCheck.h"

namespace pragmatune {

/// A search's times are noisy enough for the true best to be a few places down.
constexpr std::size_t OwnFinalists = 5;
/// Where the two compilers allot registers differently, the search's order is
/// less of a guide.
constexpr std::size_t ManyFinalists = 12;
/// Long runs are dear, and their noise averages out.
constexpr std::size_t FewFinalists = 2;

/// What came of the finals.
struct FinalStandings {
  /// The default comes first. Finalists has the times of each entrant.
  std::vector<Config> Entrants;
  std::vector<Finalist> Finalists;
  /// All that were invited, whether or not they could enter.
  std::vector<Config> Guests;
  /// What was known of this problem when the run began, if anything was.
  std::optional<TunedResult> Committed;
  FinalChecks Checks;
  /// How long the finals took.
  double Seconds = 0;
};

class FinalRound {
public:
  using StepObserver = std::function<void(const std::string &)>;

  /// Search has run, on the same Results and Exec. OnStep is told what the
  /// finals are doing.
  FinalRound(
      ProblemSearch &Search, Store &Results, Executor &Exec,
      RaceCheck FindRaces = nullptr,
      StepObserver OnStep = [](const std::string &) {})
      : Search(Search), History(Search.history()), Results(Results), Exec(Exec),
        FindRaces(std::move(FindRaces)), OnStep(std::move(OnStep)) {}

  /// Times the default, the leaders, the winner of Committed, and those of
  /// Guests that are in the space.
  /// A leader that fails now is recorded so, and the next best takes its place.
  /// Throws Error if the default fails, or if nothing may win.
  FinalStandings
  run(const std::vector<Config> &Guests,
      const std::optional<TunedResult> &Committed = std::nullopt);

private:
  bool mayEnter(const Config &Values) const;
  std::string chooseCompiler();
  bool buildsAsShipped() const;
  bool registersDiffer() const;
  bool hasLongRuns() const;
  void chooseEntrants();
  bool checkOtherSizes();
  bool checkRaces();
  void saveChecks();
  bool recallTimes();
  void selectProblem();
  std::optional<Measurement> runEntrant(std::size_t Index, Request::Timer Time);
  bool timeEntrants();

  ProblemSearch &Search;
  TrialHistory &History;
  Store &Results;
  Executor &Exec;
  RaceCheck FindRaces;
  StepObserver OnStep;
  FinalStandings Standings;
  /// A configuration that passed in the search has failed in this attempt.
  bool LeaderFailed = false;
  /// The store had the checks of earlier finals.
  bool ChecksRecalled = false;
};

} // namespace pragmatune

#endif
