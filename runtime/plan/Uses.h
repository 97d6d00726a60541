#ifndef PRAGMATUNE_PLAN_USES_H
#define PRAGMATUNE_PLAN_USES_H

// Which of a plan's tunables and sizes its parts depend on.

#include "runtime/plan/Value.h"

#include <set>

namespace pragmatune {

/// The names in an expression, which may be absent.
std::set<std::string> namesIn(const ExprText &Text);

/// Whether Text uses one of the plan's tunables.
bool followsTunable(const Plan &P, const ExprText &Text);

/// The problem size that a scalar argument receives, or else "".
std::string sizeReceived(const Plan &P, const Argument &A);

/// The plan of one launch by itself, with the tunables, sizes and restrictions
/// that concern it. Its objective is time, and it has no reference.
Plan planOfLaunch(const Plan &Whole, std::size_t Index);

} // namespace pragmatune

#endif
