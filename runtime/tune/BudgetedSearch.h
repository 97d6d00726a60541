// A strategy under the limits of a run. It decides which configurations to
// submit and when to stop, and leaves the measuring to its caller, so the same
// rules apply to a device and to a recording:
//
//   while (Search.fill(Capacity, Submit))
//     Search.tell(waitForOneResult());

#ifndef PRAGMATUNE_RUNTIME_TUNE_BUDGETEDSEARCH_H
#define PRAGMATUNE_RUNTIME_TUNE_BUDGETEDSEARCH_H

#include "runtime/measure/Measurement.h"
#include "runtime/search/Sampler.h"
#include "runtime/search/Strategy.h"

namespace pragmatune {

struct Trial {
  Config Values;
  Measurement Result;
  /// The objective, negated where it is maximised. Absent for a failure.
  std::optional<double> Cost;
};

struct SearchLimits {
  /// Distinct configurations, known ones included.
  std::optional<std::size_t> Budget;
  std::optional<double> Seconds;
  /// Stops once so many results in a row, known ones included, have not lowered
  /// the best cost by LeastGain. It never stops while everything has failed.
  std::optional<std::size_t> Patience;
};

constexpr std::size_t DefaultBudget = 250, DefaultPatience = 120;
/// Returns how many configurations an adaptive search may have outstanding. It
/// needs results while most of its budget is left.
constexpr std::size_t mostOutstanding(std::size_t Budget) { return Budget / 8; }

/// The least improvement that counts, as a share of the best cost. Less is
/// within the noise of most timings.
constexpr double LeastGain = 0.005;

/// Returns Given if it has a limit, or if the strategy is meant to try the
/// whole space. Otherwise returns the default budget, with the default patience
/// unless that budget covers Domain.
SearchLimits withDefaults(SearchLimits Given, std::string_view StrategyName,
                          const Space &Domain);

enum class StopReason { Exhausted, Budget, TimeLimit, Interrupted, Stalled };

/// A clause to follow "stopped: ", as in "the budget of 250 is spent".
std::string describe(StopReason Reason, const SearchLimits &Limits);

/// What it took to compile, check and time a configuration.
double totalSeconds(const Measurement &M);

class BudgetedSearch {
public:
  /// Clock returns the seconds that count against the time limit. Hints are
  /// valid points to try before the strategy's own.
  BudgetedSearch(const Space &Domain, Strategy &Chooser,
                 const SearchLimits &Limits, std::function<double()> Clock,
                 std::vector<Point> Hints = {});

  /// Tells the strategy of earlier results, which count against the budget.
  /// Give them before fill, in the order of measuring, so that a search that
  /// had stalled stays so.
  void resume(const std::vector<Trial> &Known);

  /// Calls Submit until Capacity configurations are outstanding, or a limit
  /// forbids more. Returns false once the search is over. At the time limit,
  /// some may still be outstanding.
  bool fill(std::size_t Capacity,
            const std::function<void(const Config &)> &Submit);
  /// Takes the result of a submitted configuration.
  void tell(const Trial &Done);

  /// Returns why fill returned false.
  StopReason stopReason() const { return Reason; }
  /// Returns the seconds that the strategy has used since the last call of
  /// this.
  double takeStrategySeconds();

private:
  void learn(const Point &P, const Trial &Done);
  bool isStalled() const;
  bool isOutOfTime() const;
  std::optional<StopReason>
  submitOne(const std::function<void(const Config &)> &Submit);
  std::optional<Point> nextPoint();

  const Space &Domain;
  Strategy &Chooser;
  const SearchLimits Limits;
  const std::function<double()> Clock;
  const std::vector<Point> Hints;
  /// The points that are known or were submitted.
  PointSet Taken;
  std::size_t Spent = 0, Outstanding = 0, NextHint = 0, SinceGain = 0;
  std::optional<double> CostAtLastGain;
  double StrategySeconds = 0;
  /// A limit was met, and no result has come since that could lift it.
  bool Blocked = false;
  StopReason Reason = StopReason::Exhausted;
};

} // namespace pragmatune

#endif
