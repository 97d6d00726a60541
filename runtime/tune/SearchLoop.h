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
};

enum class StopReason { Exhausted, Budget, TimeLimit, Interrupted };

struct SearchRequest {
  SearchLimits Limits;
  /// Results that the strategy is told first, and that count against the
  /// budget.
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
