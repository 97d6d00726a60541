// The three forms of a report.

#ifndef PRAGMATUNE_TOOL_REPORT_OUTPUT_H
#define PRAGMATUNE_TOOL_REPORT_OUTPUT_H

#include "runtime/analysis/Findings.h"

namespace pragmatune {

std::string reportSummary(const Findings &Found);
Json reportJson(const Findings &Found);
/// One file that needs nothing else.
std::string reportPage(const Findings &Found);

/// Returns whether reportPage wrote these bytes.
bool isReportPage(std::string_view Bytes);

} // namespace pragmatune

#endif
