#include "pragmas/Version.h"
#include "runtime/exec/WorkerProcess.h"
#include "tool/Help.h"
#include "tool/commands/Commands.h"

using namespace pragmatune;

int main(int Argc, char **Argv) {
  serveIfWorker(Argc, Argv);
  const Command Program{
      .Name = "pragmatune",
      .Summary = "Tunes GPU kernels from inside their source.",
      .Example = "pragmatune tune saxpy.cu\npragmatune rewrite saxpy.cu -i"};
  const std::vector<Command> Commands = {
      optimizeCommand(), recordCommand(),  spaceCommand(),   tuneCommand(),
      checkCommand(),    harnessCommand(), rewriteCommand(), headerCommand(),
      stageCommand(),    plansCommand(),   lintCommand(),    annotateCommand(),
      devicesCommand(),  replayCommand(),  reportCommand(),  importCommand(),
      exportCommand()};
  // For the build alone.
  if (Argc == 3 && Argv[1] == std::string_view("--write-help")) {
    writeHelp(Program, Commands, Argv[2]);
    return 0;
  }
  return runCommandLine(Program, Commands,
                        "pragmatune " PRAGMATUNE_VERSION " (Clang " +
                            clangVersion() + ")",
                        Argc, Argv);
}
