// The lint checks. Each has an entry in docs/lint-checks.md and a test of its
// name.

#ifndef PRAGMATUNE_TOOL_LINT_CHECKS_H
#define PRAGMATUNE_TOOL_LINT_CHECKS_H

#include "pragmas/Analysis.h"
#include "tool/Settings.h"

#include <set>

namespace pragmatune {

/// A file whose annotations have no error.
struct LintedFile {
  const Analysis &Source;
  const Review &Seen;
  const Settings &Options;
  std::vector<Finding> &Found;

  /// Where Word is on the line of a Location such as "gemm.cu:12".
  FileRange locate(const std::string &Location, std::string_view Word) const;
  FileRange locate(const Tunable &T) const;
  FileRange locate(const Plan &P) const;
  /// The plans, and last the tunables that have none.
  std::vector<const Plan *> plans() const;
};

struct LintCheck {
  std::string_view Name, Summary;
  /// Null where the front end does all of the work.
  void (*Run)(const LintedFile &) = nullptr;
};

const std::vector<LintCheck> &lintChecks();

/// Runs the checks in Chosen, and tests the front end's assumptions.
void runChecks(const LintedFile &File, const std::set<std::string> &Chosen);

void findUnusedParams(const LintedFile &File);
void findUnmeasuredKernels(const LintedFile &File);
void findVaryingOutputs(const LintedFile &File);
void findDefaultsOutside(const LintedFile &File);
void findRedundantRestrictions(const LintedFile &File);
void findDeadValues(const LintedFile &File);
void findLiteralBounds(const LintedFile &File);
void findHugeSpaces(const LintedFile &File);
void findDeviceLimits(const LintedFile &File);
void findStaleResults(const LintedFile &File);
void dropWarpSizeFor32Lanes(const LintedFile &File);

/// A kernel with no launch description that tuning others would change.
struct UnmeasuredKernel {
  const Tunable *First;
  /// As in "'A' and 'B' also change 'k'".
  std::string Message;
};
std::vector<UnmeasuredKernel> unmeasuredKernels(const Analysis &Source);

} // namespace pragmatune

#endif
