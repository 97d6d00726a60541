// The findings in words, for the terminal and the page alike. They are plain
// text, and say what is an estimate, and what is left out and why.

#ifndef PRAGMATUNE_TOOL_REPORT_SENTENCES_H
#define PRAGMATUNE_TOOL_REPORT_SENTENCES_H

#include "runtime/analysis/Findings.h"

namespace pragmatune {

/// As in "73%" or "1.6%".
std::string percent(double Share);

/// A rate of the best configuration.
struct Rate {
  std::string_view Unit, Key;
  /// Peak is 0 where it is not known.
  double Amount = 0, Peak = 0;
};
std::vector<Rate> ratesOf(const Assessment &A);

/// The values of the parameters that vary.
std::string describeVaried(const RankedRecording &S, const Config &Values);

std::string sayCoverage(const Assessment &A);
std::string sayWorth(const Assessment &A);
/// Empty where the work is not known.
std::string sayPeak(const Assessment &A);
std::string sayNextStep(const Assessment &A);
std::string sayImportance(const Assessment &A);
std::string sayEffect(const Effect &E);
std::string sayPair(const Assessment &A);
std::string sayLandscape(const Assessment &A);
std::string sayConvergence(const Assessment &A);
/// Empty where energy was not measured.
std::string sayFront(const Assessment &A);
/// A line for each of a few along it, with both ends.
std::vector<std::string> listFront(const Assessment &A);
std::string sayFailures(const Assessment &A);
std::string sayCauses(const Assessment &A, const FailureKind &Kind);
std::string sayTime(const Assessment &A);
/// The seconds of each stage, by its name.
std::vector<std::pair<std::string, double>> stagesOf(const Assessment &A);

std::string sayPortable(const KernelFindings &K);
std::string sayNarrowing(const KernelFindings &K);
std::vector<std::string> narrowedPragmas(const KernelFindings &K);

} // namespace pragmatune

#endif
