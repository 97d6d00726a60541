// Turns times and energies into the cost that a search minimises, and into
// metrics.

#ifndef PRAGMATUNE_TUNE_OBJECTIVE_H
#define PRAGMATUNE_TUNE_OBJECTIVE_H

#include "runtime/measure/Measurement.h"
#include "runtime/plan/Expr.h"

namespace pragmatune {

/// Whether the objective or a metric asks for energy or power.
bool usesEnergy(const Plan &P);

/// The plan with the objective of `--minimize` or `--maximize`, which may use
/// its metrics. Throws UsageError where that has no value.
Plan withObjective(Plan P, const std::string &Text, bool Maximize);

/// A figure that follows from a reading.
struct Figure {
  /// As in JSON, and as in a table.
  std::string Key, Heading;
  /// Absent where its expression has no value.
  std::optional<double> Amount;
};

/// What a plan makes of a reading, at one size on one device.
class Objective {
public:
  Objective(const Plan &P, Bindings Constants)
      : Kernels(P), Constants(std::move(Constants)) {}

  /// Whether less time is all that counts.
  bool isTime() const { return Kernels.Objective.empty(); }
  /// The value of `minimize` or `maximize`, or else the time.
  double value(const Config &Values, const Reading &Taken) const;
  /// The value, negated for `maximize`. Infinite where it is no number.
  double cost(const Config &Values, const Reading &Taken) const;

  /// The launches' Flops or Bytes together; 0 unless each one states them.
  double work(ExprText Launch::*Kind, const Config &Values) const;
  /// Energy, power, GFLOP/s, GB/s and the metrics, as far as the plan has them.
  std::vector<Figure> figures(const Config &Values, const Reading &Taken) const;

private:
  Bindings names(const Config &Values, const Reading &Taken) const;

  const Plan &Kernels;
  Bindings Constants;
};

} // namespace pragmatune

#endif // PRAGMATUNE_TUNE_OBJECTIVE_H
