// A plan's problems and its space. Device may be null throughout: what depends
// on `device.*` is then left out.

#ifndef PRAGMATUNE_RUNTIME_SPACE_PLANSPACE_H
#define PRAGMATUNE_RUNTIME_SPACE_PLANSPACE_H

#include "runtime/plan/DeviceInfo.h"
#include "runtime/plan/Variant.h"
#include "runtime/space/Space.h"

namespace pragmatune {

/// The values of `device.*`.
Bindings deviceBindings(const DeviceInfo *Device);

/// Throws UsageError unless each `--problem` is well formed and names sizes
/// that one of the plans has.
void checkProblemOverrides(const std::vector<Plan> &Plans,
                           const std::vector<std::string> &Overrides);

/// At least one problem, which is empty where the plan has no sizes. Overrides
/// are the values of `--problem`, as in "n=1024", "n=1024,4096" or "m=8,n=16".
std::vector<Problem> problemsOf(const Plan &P, const DeviceInfo *Device,
                                const std::vector<std::string> &Overrides = {});

/// The configurations that are valid for all of Problems and within the
/// device's limits. A parameter in Pinned has those values alone.
Space spaceOf(const Plan &P, const std::vector<Problem> &Problems,
              const DeviceInfo *Device, const ValueLists &Pinned = {});

/// The Restriction::Origin of the rule that a grid has a block. It comes last
/// among a space's constraints.
constexpr std::string_view EmptyGridOrigin = "empty grid";

/// Text that is equal for equal values and restrictions.
std::string spaceText(const Space &Domain);

/// As in "'A < B' (restrict, gemm.cu:12)".
std::string describe(const Constraint &C);

/// Throws Error where the space is empty, naming the restrictions that make it
/// so.
void requireNonEmpty(const Space &Domain, std::string_view Kernel);

} // namespace pragmatune

#endif
