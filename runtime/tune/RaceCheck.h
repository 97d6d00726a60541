// Has finalists checked for races, which need not show in any output on the
// device that tunes. They run at a small size on the first checker that can run
// them: the cpu device or compute-sanitizer, or Oclgrind for OpenCL.
//
// A size counts if the default is clean there, since a kernel that needs a
// multiple of its tile may overlap itself at any other.

#ifndef PRAGMATUNE_RUNTIME_TUNE_RACECHECK_H
#define PRAGMATUNE_RUNTIME_TUNE_RACECHECK_H

#include "runtime/tune/ProblemSearch.h"

namespace pragmatune {

/// Adds a verdict on each of some finalists, and on the default, to Checks.
using RaceCheck =
    std::function<void(const std::vector<Config> &Finalists, FinalChecks &)>;

/// Returns nothing for a whole program, and under `--no-race-check`. Search
/// must outlive the result.
RaceCheck makeRaceCheck(const ProblemSearch &Search);

} // namespace pragmatune

#endif
