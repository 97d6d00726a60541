// Decides which values to bake.

#ifndef PRAGMATUNE_TOOL_REWRITE_WINNERS_H
#define PRAGMATUNE_TOOL_REWRITE_WINNERS_H

#include "tool/gate/Gate.h"

namespace pragmatune {

/// Returns the winners for Target, which is as `choose` takes it. ResultFiles,
/// if there are any, are read in place of each source's .tuned.toml. Says on
/// standard error which results it uses. Throws Error where they are missing,
/// stale, outside the space or at odds, and where the gate refuses them.
TunableValues tunedValues(const Gate &Checks, const std::string &Target,
                          const std::vector<std::string> &ResultFiles = {});

/// Returns what tunedValues would, or throws what it would, and prints nothing.
TunableValues rehearseValues(const Gate &Checks, const std::string &Target);

/// The same for a build. A plan whose results are missing, stale, outside the
/// space or refused keeps the source's values, and Lack is told why.
using LackHandler = std::function<void(const std::string &)>;
TunableValues valuesForBuild(const Gate &Checks, const std::string &Target,
                             const LackHandler &Lack);

/// Returns the values of `--set`. Throws Error where they are outside the space
/// or known to fail, and where the gate refuses them.
TunableValues setValues(const Gate &Checks,
                        const std::vector<std::string> &Settings);

} // namespace pragmatune

#endif
