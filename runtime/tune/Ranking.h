// Turns a search and its finals into the result that is printed and written.
// Nothing here measures or stores anything.

#ifndef PRAGMATUNE_RUNTIME_TUNE_RANKING_H
#define PRAGMATUNE_RUNTIME_TUNE_RANKING_H

#include "runtime/tune/FinalRound.h"

namespace pragmatune {

TuneResult rankResults(const ProblemSearch &Search,
                       const FinalStandings &Finals);

/// Returns what the search's own times say, for a run that has no time for
/// finals, or nothing if it has no verified result yet.
std::optional<TunedResult> interimResult(const ProblemSearch &Search);

} // namespace pragmatune

#endif
