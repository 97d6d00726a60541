// `--minimize` and `--maximize` for the commands that write values. A tuned
// file keeps the results of several objectives, and these choose among them.

#ifndef PRAGMATUNE_TOOL_GOALOPTIONS_H
#define PRAGMATUNE_TOOL_GOALOPTIONS_H

#include "pragmas/Analysis.h"
#include "runtime/cli/CommandLine.h"

namespace pragmatune {

struct GoalOptions {
  std::string Minimize, Maximize;

  /// This must outlive C.
  void addTo(Command &C);
  /// Returns Source with the objective of the options, if they give one.
  Analysis applyTo(Analysis Source) const;
};

} // namespace pragmatune

#endif
