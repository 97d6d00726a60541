// The subcommands. To add one, declare it here and list it in tool/Main.cpp.

#ifndef PRAGMATUNE_TOOL_COMMANDS_COMMANDS_H
#define PRAGMATUNE_TOOL_COMMANDS_COMMANDS_H

#include "runtime/cli/CommandLine.h"

namespace pragmatune {

Command annotateCommand();
Command checkCommand();
Command headerCommand();
Command lintCommand();
Command stageCommand();
Command devicesCommand();
Command harnessCommand();
Command optimizeCommand();
Command plansCommand();
Command recordCommand();
Command rewriteCommand();
Command spaceCommand();
Command tuneCommand();
Command replayCommand();
Command reportCommand();
Command importCommand();
Command exportCommand();

} // namespace pragmatune

#endif
