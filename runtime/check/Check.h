// Runs or compiles variants for correctness alone. Nothing is stored.

#ifndef PRAGMATUNE_CHECK_CHECK_H
#define PRAGMATUNE_CHECK_CHECK_H

#include "runtime/check/Blame.h"
#include "runtime/tune/Options.h"
#include "runtime/tune/Result.h"
#include "runtime/tune/Task.h"

namespace pragmatune {

struct CheckedVariant {
  Config Values;
  /// The first size at which it fails, or else the last at which it passes.
  Problem Size;
  Measurement Result;
  /// The most dynamic shared memory of its kernels, and their least occupancy.
  std::size_t DynamicShared = 0;
  std::optional<double> Occupancy;
};

struct CheckResult {
  std::shared_ptr<const Plan> Kernels;
  /// The device's name, or the architecture.
  std::string Device;
  /// Whether the plan was checked at more than one size.
  bool SeveralSizes = false;
  /// As in "the whole space", or what a sample covers.
  std::string Coverage;
  /// Each configuration once, sorted.
  std::vector<CheckedVariant> Variants;
  StatusCounts Counts{};
  std::vector<Blame> Causes;
};

std::vector<CheckResult> check(const std::vector<Plan> &Plans,
                               const CheckOptions &Options,
                               const PlanAdapter &Adapt = nullptr);

} // namespace pragmatune

#endif // PRAGMATUNE_CHECK_CHECK_H
