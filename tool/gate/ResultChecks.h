// The gate's half that reads results: which verified configuration can be
// written whole, and whether its verification holds for this source, these
// flags and this target.

#ifndef PRAGMATUNE_TOOL_GATE_RESULTCHECKS_H
#define PRAGMATUNE_TOOL_GATE_RESULTCHECKS_H

#include "pragmas/Analysis.h"
#include "runtime/store/Choice.h"
#include "tool/gate/Objection.h"

namespace pragmatune {

/// As `choose`, but only among the configurations that P, one of Source's
/// plans, can be given whole. Its Reason says what a better one would gain.
Choice chooseWritable(const Analysis &Source, const Plan &P,
                      const std::vector<TunedResult> &Results,
                      const std::string &Target);

/// Returns why Chosen may not be written for Target. Results are all of P's.
/// Each objection is at Location, and Tune is the command that tunes P.
Objections checkResults(const Plan &P, const Choice &Chosen,
                        const std::vector<TunedResult> &Results,
                        const std::string &Target, const std::string &Location,
                        const std::string &Tune);

/// Returns why none of Results holds for P, as a clause.
std::string whyStale(const Plan &P, const std::vector<TunedResult> &Results);

/// Returns a clause if P's tuned files or the store say that Values fail, or
/// "".
std::string knownFailure(const Plan &P, const Config &Values);

/// Returns the restriction that Values break at one of Problems, or "".
std::string whyBroken(const Plan &P, const Config &Values,
                      const std::vector<Problem> &Problems);

/// Returns why Values, with the defaults of the others, are not in the space,
/// or
/// "". The source's own values always pass.
std::string whyOutside(const Plan &P, const Config &Values,
                       const std::vector<Problem> &Problems);

/// Returns whether R says that Values, which its size allows, fail there.
bool hasFailed(const Plan &P, const TunedResult &R, const Config &Values);

} // namespace pragmatune

#endif
