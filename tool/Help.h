// The man page and the shell completion, made from the commands themselves.

#ifndef PRAGMATUNE_TOOL_HELP_H
#define PRAGMATUNE_TOOL_HELP_H

#include "runtime/cli/CommandLine.h"

#include <filesystem>

namespace pragmatune {

/// Writes pragmatune.1 and pragmatune.bash.
void writeHelp(const Command &Program, const std::vector<Command> &Commands,
               const std::filesystem::path &Folder);

} // namespace pragmatune

#endif
