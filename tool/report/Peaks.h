#ifndef PRAGMATUNE_TOOL_REPORT_PEAKS_H
#define PRAGMATUNE_TOOL_REPORT_PEAKS_H

#include "runtime/analysis/Findings.h"

namespace pragmatune {

/// Gives each of our own results that states its work the peaks of its device,
/// if that is in this machine. They are measured once, and kept in the cache.
/// Where Given has a peak, nothing is measured, and all take Given.
void addPeaks(Findings &Found, const Peaks &Given);

} // namespace pragmatune

#endif
