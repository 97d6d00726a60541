#ifndef PRAGMATUNE_TOOL_REPORT_TABLEDATA_H
#define PRAGMATUNE_TOOL_REPORT_TABLEDATA_H

#include "runtime/analysis/RankedRecording.h"

namespace pragmatune {

/// The configurations as JSON for page.js, safe inside a script element. Where
/// all would take more than about MostBytes, it has the fastest and the first
/// failures.
std::string tableData(const RankedRecording &S, std::size_t MostBytes);

} // namespace pragmatune

#endif
