// Questions that the checks ask of a space. Where it is too large for a sure
// answer, they give the one that raises no alarm.

#ifndef PRAGMATUNE_TOOL_LINT_SPACES_H
#define PRAGMATUNE_TOOL_LINT_SPACES_H

#include "runtime/space/PlanSpace.h"

#include <functional>

namespace pragmatune {

/// At its declared sizes, with no device.
Space declaredSpace(const Plan &P);

Space without(const Space &Domain,
              const std::function<bool(const Constraint &)> &Dropped);

/// A configuration of Domain in which Rule is false.
std::optional<Config> counterexample(const Space &Domain, Constraint Rule);

bool isEmpty(const Space &Domain);

} // namespace pragmatune

#endif
