#ifndef PRAGMATUNE_TOOL_REWRITE_DIFF_H
#define PRAGMATUNE_TOOL_REWRITE_DIFF_H

#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

/// A unified diff, for `patch -p1` or `git apply` in the working directory.
std::string unifiedDiff(const Rewrite &Result);

/// Returns the change to After, which is Before with directives added and with
/// other lines changed in place.
FileChange changeOfLines(std::string Path, std::string Before,
                         std::string After);

} // namespace pragmatune

#endif
