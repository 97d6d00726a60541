// The options with which `tune` and `check` take a whole program.

#ifndef PRAGMATUNE_TOOL_PROGRAM_PROGRAMOPTIONS_H
#define PRAGMATUNE_TOOL_PROGRAM_PROGRAMOPTIONS_H

#include "runtime/tune/Options.h"
#include "tool/Settings.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

struct ProgramOptions {
  ProgramSettings Given;

  /// This must outlive C.
  void addTo(Command &C);
  /// Returns those that were given, as the words of a command.
  std::vector<std::string> words() const;

  /// Fills in what pragmatune.toml says, and returns the folders for a program
  /// that has these sources.
  WholeProgram resolve(const SourceOptions &Source);

  /// Returns the analysis of a whole program where the options ask for one, or
  /// where pragmatune.toml does and no kernel is described. Otherwise it is
  /// that of the kernels. IsOnRanks stands for `--mpi`.
  Analysis analyze(const SourceOptions &Source, RunOptions &Run, bool IsOnRanks,
                   Review *Seen = nullptr) const;
};

} // namespace pragmatune

#endif
