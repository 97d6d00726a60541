// Tests what the source takes for granted: for `lint` in a whole space, and for
// the gate in the one configuration that is to be written.

#ifndef PRAGMATUNE_TOOL_LINT_ASSUMPTIONS_H
#define PRAGMATUNE_TOOL_LINT_ASSUMPTIONS_H

#include "pragmas/Analysis.h"
#include "runtime/plan/Value.h"

namespace pragmatune {

/// Returns those of Values that Condition uses, as in "BLOCK=48 n=1000".
std::string relevant(Bindings Values, const ExprText &Condition);

const Plan &planOf(const Analysis &Source, const Assumption &Assumed);

/// Returns the finding if a configuration of P breaks Assumed at a declared
/// size.
std::optional<Finding> testInSpace(const Plan &P, const Assumption &Assumed);

/// Returns the finding if Values change something in Assumed, and break it at a
/// declared size, or at an awkward one at which the defaults do not.
std::optional<Finding> testChange(const Plan &P, const Assumption &Assumed,
                                  const Config &Values);

} // namespace pragmatune

#endif
