// Rewritten copies of sources, which compile in place of the originals.

#ifndef PRAGMATUNE_TOOL_BUILD_STAGE_H
#define PRAGMATUNE_TOOL_BUILD_STAGE_H

#include "runtime/support/Files.h"
#include "tool/build/Includes.h"
#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

/// Where the copy of a source goes: under Folder, by the path that names it.
std::filesystem::path stagedPath(const std::filesystem::path &Folder,
                                 const std::filesystem::path &Source);

/// Writes a copy of each of Sources, and of each header through which a change
/// reaches one, and removes earlier copies of headers. Throws Error where a
/// change would reach one of Unstaged, or none of Sources.
void stage(const std::vector<std::string> &Sources,
           const std::vector<std::string> &Unstaged, const Rewrite &Changes,
           IncludeGraph &Graph, const std::filesystem::path &Folder);

} // namespace pragmatune

#endif
