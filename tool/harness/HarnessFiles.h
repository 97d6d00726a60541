#ifndef PRAGMATUNE_TOOL_HARNESS_HARNESSFILES_H
#define PRAGMATUNE_TOOL_HARNESS_HARNESSFILES_H

#include "runtime/support/Files.h"

#include <pragmatune/Plan.h>

namespace pragmatune {

/// A CMake project in Folder that tunes Plans, and needs no other file.
std::vector<FileContents> harnessFiles(std::vector<Plan> Plans,
                                       const std::filesystem::path &Folder);

} // namespace pragmatune

#endif // PRAGMATUNE_TOOL_HARNESS_HARNESSFILES_H
