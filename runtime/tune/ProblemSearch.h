// The search of one plan at one problem size. It takes what the store already
// has, asks a strategy for more configurations, has an Executor measure them,
// and stores each result. FinalRound then decides between the best of them.

#ifndef PRAGMATUNE_RUNTIME_TUNE_PROBLEMSEARCH_H
#define PRAGMATUNE_RUNTIME_TUNE_PROBLEMSEARCH_H

#include "runtime/exec/Executor.h"
#include "runtime/tune/Result.h"
#include "runtime/tune/Task.h"
#include "runtime/tune/TrialHistory.h"

namespace pragmatune {

/// What the caller of ProblemSearch::explore hears of its progress.
struct SearchObserver {
  /// It is called before each wait for a result. False interrupts the search.
  std::function<bool()> KeepGoing = [] { return true; };
  /// These are called after a result has been stored.
  std::function<void(const Trial &)> OnResult = [](const Trial &) {};
  std::function<void(const Trial &)> OnNewBest = [](const Trial &) {};
};

class ProblemSearch {
public:
  /// All four references must outlive this. Method is the Study::Method, which
  /// by default follows from Options.
  ProblemSearch(const Task &Job, std::size_t SizeIndex,
                const TuneOptions &Options, Store &Results, Executor &Exec,
                const std::string &Method = "");

  /// Searches, and reports its progress under Label. Seconds is this problem's
  /// share of the time limit, and Tuned may guide the strategy. Throws Error if
  /// the default configuration fails.
  void run(std::optional<double> Seconds, const std::vector<TunedResult> &Tuned,
           const std::string &Label);

  /// Takes up to Budget results from the store into the history. Online tuning
  /// calls this and the next two in place of run.
  void resume(std::optional<std::size_t> Budget);
  /// Returns what a strategy may know: the launch's shape, and related results
  /// from the store and from Tuned.
  SearchContext strategyContext(const SearchLimits &Limits,
                                const std::vector<TunedResult> &Tuned) const;
  /// Tells Search the history, and then measures and stores what it proposes.
  /// The problem must be selected on the executor.
  StopReason explore(BudgetedSearch &Search, const SearchObserver &Observer);

  const Task &task() const { return Job; }
  const Problem &size() const { return History.key().Size; }
  const TuneOptions &options() const { return Options; }
  const Config &defaults() const { return Defaults; }
  const Objective &objective() const { return Goal; }
  const TrialHistory &history() const { return History; }
  TrialHistory &history() { return History; }
  /// Returns why the search ended, as a clause.
  const std::string &stopReason() const { return Stop; }
  const Timings &timings() const { return Spent; }

  /// Returns the space as it is without `--set`.
  const Space &fullSpace() const { return Full; }
  /// These test the space that is searched, and the full space.
  bool inSpace(const Config &Values) const;
  bool inFullSpace(const Config &Values) const;
  /// Returns up to Count of the best configurations in the space, best first.
  /// With Accepts, only those that it accepts count.
  std::vector<Config>
  leaders(std::size_t Count,
          const std::function<bool(const Config &)> &Accepts = nullptr) const;

  /// Returns Done with its cost under this problem's objective.
  Trial toTrial(Completion Done) const;
  /// Returns a result for the tuned file, with no configurations yet.
  TunedResult emptyResult() const;

  /// Returns what selects this problem on an Executor, or the same plan at
  /// another size. It has the default's time at this problem, if that is known.
  ProblemSetup setup(Purpose Use) const { return setup(Use, size()); }
  ProblemSetup setup(Purpose Use, const Problem &Size) const;

  /// Throws the Error for a default configuration that gave Result.
  [[noreturn]] void failDefault(const Measurement &Result) const;

private:
  bool stopsTimingEarly() const;
  bool isReusable(const StoredResult &Row) const;
  std::string requestDigest() const;
  KnownTimes knownTimes() const;
  void record(const Trial &New, std::size_t Device);
  void measureDefault();
  StopReason exploreWithProgress(const SearchLimits &Limits,
                                 const SpaceSize &Size,
                                 const std::vector<TunedResult> &Tuned,
                                 const std::string &Label);

  const Task &Job;
  std::size_t SizeIndex;
  const Space &Domain;
  Space Full;
  const TuneOptions &Options;
  Store &Results;
  Executor &Exec;
  Config Defaults;
  Objective Goal;
  TrialHistory History;
  std::string Stop;
  Timings Spent;
};

} // namespace pragmatune

#endif
