#ifndef PRAGMATUNE_TOOL_REPORT_PARTS_H
#define PRAGMATUNE_TOOL_REPORT_PARTS_H

#include "runtime/support/Embedded.h"

#include <algorithm>

namespace pragmatune {

std::span<const EmbeddedFile> reportParts();

/// A file of the folder `text`.
inline std::string_view reportPart(std::string_view Name) {
  return std::ranges::find(reportParts(), Name, &EmbeddedFile::Name)->Text;
}

} // namespace pragmatune

#endif
