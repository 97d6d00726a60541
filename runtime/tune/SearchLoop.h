// The one tuning loop. Whether results come from a device or a recording is the
// evaluator's affair.

#ifndef PRAGMATUNE_RUNTIME_TUNE_SEARCHLOOP_H
#define PRAGMATUNE_RUNTIME_TUNE_SEARCHLOOP_H

#include "runtime/measure/Measurement.h"
#include "runtime/search/Strategy.h"

namespace pragmatune {

struct Trial {
  Config Values;
  Measurement Result;
  /// The objective, negated where it is maximised. Absent for a failure.
  std::optional<double> Cost;
};

/// Tries configurations, several at a time.
class Evaluator {
public:
  virtual ~Evaluator() = default;
  /// How many configurations it can use at once.
  virtual std::size_t capacity() const = 0;
  virtual void submit(const Config &Values) = 0;
  /// Waits for any outstanding configuration. Nothing means that the run was
  /// interrupted.
  virtual std::optional<Trial> wait() = 0;
  /// The clock that a time limit reads.
  virtual double seconds() const = 0;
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
/// A search that learns needs results while most of its budget is left.
constexpr std::size_t mostOutstanding(std::size_t Budget) { return Budget / 8; }

/// As a share of the best cost. Less is within the noise of most timings.
constexpr double LeastGain = 0.005;

/// Given, if it has a limit or the strategy is `exhaustive`. Otherwise the
/// default budget, with the default patience unless that budget covers Domain.
SearchLimits withDefaults(SearchLimits Given, std::string_view StrategyName,
                          const Space &Domain);

enum class StopReason { Exhausted, Budget, TimeLimit, Interrupted, Stalled };

/// A clause to follow "stopped: ", as in "the budget of 250 is spent".
std::string describe(StopReason Reason, const SearchLimits &Limits);

/// What it took to compile, check and time a configuration.
double totalSeconds(const Measurement &M);

struct SearchRequest {
  SearchLimits Limits;
  /// Results that the strategy is told first, and that count against the
  /// budget. In the order of measuring, so that a run that stalled stays so.
  std::vector<Trial> Known;
  /// Valid points to try before the strategy's own.
  std::vector<Point> Hints;
  /// Called as each new result arrives.
  std::function<void(const Trial &)> OnResult;
};

/// At the time limit, and after an interruption, it returns without waiting for
/// the configurations that are outstanding.
StopReason runSearch(const Space &Domain, Strategy &Chooser, Evaluator &Judge,
                     const SearchRequest &Request);

} // namespace pragmatune

#endif
