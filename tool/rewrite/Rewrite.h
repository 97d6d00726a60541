// Puts values at the edit sites of an analysis.

#ifndef PRAGMATUNE_TOOL_REWRITE_REWRITE_H
#define PRAGMATUNE_TOOL_REWRITE_REWRITE_H

#include "pragmas/Analysis.h"
#include "runtime/plan/Value.h"

namespace pragmatune {

/// Values by position in Analysis::Tunables. The others are left alone.
using TunableValues = std::map<std::size_t, Value>;

/// Values for the plan at PlanIndex, or with none, for Analysis::Unattached.
TunableValues valuesFor(const Analysis &Source,
                        std::optional<std::size_t> PlanIndex,
                        const Config &Values);

/// Returns the defaults of P, one of Source's plans, with Values in their
/// place.
Config configOf(const Analysis &Source, const Plan &P,
                const TunableValues &Values);

/// Returns those of From's Values whose tunables To has too, by To's positions.
TunableValues translate(const Analysis &From, const TunableValues &Values,
                        const Analysis &To);

struct FileChange {
  /// A key of Analysis::Contents.
  std::string Path;
  /// In the order of their sites.
  std::vector<std::pair<EditSite, std::string>> Edits;
  std::string Before, After;
};

struct Rewrite {
  /// Only those whose bytes change.
  std::vector<FileChange> Files;
  /// The values that change any.
  TunableValues Changed;
};

/// A value that the source already has keeps its spelling, as `1 << 8` does.
Rewrite rewrite(const Analysis &Source, const TunableValues &Values);

/// Says on standard error which values a flag overrides, which kernels change
/// without having been measured, and how OpenCL hosts must now launch.
void warnOfRewrite(const Analysis &Source, const TunableValues &Values,
                   const Rewrite &Result);

/// Replaces all of the files or none, and lists the changes on standard error.
/// Throws Error where one has been edited since it was analysed.
void writeInPlace(const Analysis &Source, const Rewrite &Result);

/// As in "BLOCK: 256 -> 128".
std::string describeChange(const Tunable &T, const Value &To);

/// Path relative to the working directory, if it is below it.
std::string displayPath(const std::string &Path);

} // namespace pragmatune

#endif
