// Takes a program from its unedited sources to a verified patch: it records,
// annotates, tunes the kernels, and proves the result on the whole program.

#ifndef PRAGMATUNE_TOOL_OPTIMIZE_OPTIMIZER_H
#define PRAGMATUNE_TOOL_OPTIMIZE_OPTIMIZER_H

#include "runtime/tune/Options.h"
#include "tool/program/ProgramOptions.h"
#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

struct OptimizeOptions {
  SourceOptions Source;
  ProgramOptions Program;
  RunOptions Run;
  std::optional<double> TimeLimit;
};

struct OptimizedKernel {
  enum class Outcome { Improved, Kept, Skipped };

  std::string Name;
  std::vector<std::string> Tunables;
  Outcome Status = Outcome::Skipped;
  std::string Reason;
};

struct Optimization {
  /// The one that took longest comes first.
  std::vector<OptimizedKernel> Kernels;
  /// Of the patched program over the original. It is 1 if no value changes.
  double SpeedUp = 1;
  /// Why the cpu device could not run the program to its end, or else "".
  std::string WhyUnproved;
  /// The flags that other commands need for these sources.
  std::vector<std::string> Flags;
  Rewrite Patch;
};

/// It changes none of the user's files.
Optimization optimize(OptimizeOptions Options);

} // namespace pragmatune

#endif
