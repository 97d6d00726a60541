// Rewritten copies of sources, which compile in place of the originals.

#ifndef PRAGMATUNE_TOOL_BUILD_STAGE_H
#define PRAGMATUNE_TOOL_BUILD_STAGE_H

#include "runtime/support/Files.h"
#include "runtime/support/IncludeGraph.h"
#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

/// Where the copy of a source goes: under Folder, by the path that names it.
std::filesystem::path stagedPath(const std::filesystem::path &Folder,
                                 const std::filesystem::path &Source);

/// Every copy starts with this, and then the name of its original.
constexpr std::string_view StagedMark = "#line 1 ";

/// Returns a copy of each of Sources, and of each header through which a change
/// reaches one. Throws Error where a change would reach one of Unstaged, or
/// none of Sources.
std::vector<FileContents> stagedCopies(const std::vector<std::string> &Sources,
                                       const std::vector<std::string> &Unstaged,
                                       const Rewrite &Changes,
                                       IncludeGraph &Graph,
                                       const std::filesystem::path &Folder);

/// Removes the copies of headers in Folder that are not among Current.
void removeOldHeaderCopies(const std::vector<FileContents> &Current,
                           const std::filesystem::path &Folder);

} // namespace pragmatune

#endif
