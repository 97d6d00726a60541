// The lint checks. Each has an entry in docs/lint.md and a test of its name.

#ifndef PRAGMATUNE_TOOL_LINT_CHECKS_H
#define PRAGMATUNE_TOOL_LINT_CHECKS_H

#include "pragmas/Analysis.h"
#include "tool/Settings.h"

#include <set>

namespace pragmatune {

/// A file whose annotations have no error.
struct Linted {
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
  void (*Run)(const Linted &) = nullptr;
};

const std::vector<LintCheck> &lintChecks();

/// Runs the checks in Chosen, and tests the front end's assumptions.
void runChecks(const Linted &File, const std::set<std::string> &Chosen);

void findUnusedParams(const Linted &File);
void findUnmeasuredKernels(const Linted &File);
void findDefaultsOutside(const Linted &File);
void findRedundantRestrictions(const Linted &File);
void findDeadValues(const Linted &File);
void findLiteralBounds(const Linted &File);
void findHugeSpaces(const Linted &File);
void findDeviceLimits(const Linted &File);
void findStaleResults(const Linted &File);
void dropWarpSizeFor32Lanes(const Linted &File);

} // namespace pragmatune

#endif
