// Evaluates a Formula of one integer variable for a run of consecutive values,
// one operator at a time. That spreads the cost of interpreting over the run.

#ifndef PRAGMATUNE_RUNTIME_PLAN_FORMULABATCH_H
#define PRAGMATUNE_RUNTIME_PLAN_FORMULABATCH_H

#include "runtime/plan/Formula.h"

#include <array>

namespace pragmatune {

class FormulaBatch {
public:
  /// Short enough for a formula's columns to stay in the first-level cache.
  static constexpr std::size_t Length = 256;
  using Column = std::array<Cell, Length>;

  /// Compiled has at most one variable, and outlives this.
  explicit FormulaBatch(const Formula &Compiled);

  /// Returns the values from First on, or null where one of them may have a
  /// fault. Both sides of a condition are evaluated, so only Formula::run can
  /// tell whether it has.
  const Column *run(std::int64_t First);

private:
  using Kind = Formula::Kind;
  using Node = Formula::Node;

  /// Returns false where it leaves N to Formula::run.
  bool compute(const Node &N, Column &Out, Fault &Outcome) const;
  void combine(const Node &N, std::uint32_t Operand, Column &Out,
               Fault &Outcome) const;

  const Formula &Compiled;
  /// These have an entry for each node.
  std::vector<Column> Columns;
  std::vector<bool> Varies;
  Fault OfConstants = Fault::None;
};

} // namespace pragmatune

#endif
