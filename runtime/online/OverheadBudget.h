#ifndef PRAGMATUNE_RUNTIME_ONLINE_OVERHEADBUDGET_H
#define PRAGMATUNE_RUNTIME_ONLINE_OVERHEADBUDGET_H

// When tuning may go on, and when it should: rules on plain numbers.

#include <cstddef>
#include <optional>
#include <vector>

namespace pragmatune {

/// Keeps tuning to a share of the time. Each step is paid for before it starts,
/// by the time that has passed. All figures are seconds.
class OverheadBudget {
public:
  /// When a step that is expected to Cost so much may start.
  double reserve(double Now, double Cost, double Share);

  /// For a step that cost more than was reserved, or less.
  void correct(double Extra, double Share) { PaidUntil += Extra / Share; }

private:
  double PaidUntil = 0;
};

/// Whether one more candidate is expected to save more than it costs.
bool paysBack(double CallsLeft, double BestSeconds, std::size_t Tried,
              double CostSeconds);

/// Tells a lasting slow-down from a passing one.
class SlowdownDetector {
public:
  /// Takes the time of one launch. After a true, it starts afresh.
  bool lasts(double Milliseconds);

private:
  std::optional<double> UsualMs;
  std::vector<double> Latest;
};

} // namespace pragmatune

#endif
