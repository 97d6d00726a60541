// Decides which values to bake.

#ifndef PRAGMATUNE_TOOL_REWRITE_WINNERS_H
#define PRAGMATUNE_TOOL_REWRITE_WINNERS_H

#include "tool/SourceOptions.h"
#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

/// The winners for Target, which is as `choose` takes it, in the analysis of
/// Options. ResultFiles, if there are any, are read in place of each source's
/// .tuned.toml. Says on standard error which results it uses. Throws Error
/// where they are missing, stale, outside the space or at odds.
TunableValues tunedValues(const SourceOptions &Options, const Analysis &Source,
                          const std::string &Target,
                          const std::vector<std::string> &ResultFiles = {});

/// The same for a build. A plan whose results are missing, stale or outside the
/// space keeps the source's values, and Lack is told why.
using LackHandler = std::function<void(const std::string &)>;
TunableValues valuesForBuild(const SourceOptions &Options,
                             const Analysis &Source, const std::string &Target,
                             const LackHandler &Lack);

/// Why Values, with the defaults of the others, are not in the space, or "".
std::string whyOutside(const Plan &P, const Config &Values,
                       const std::vector<Problem> &Problems);

/// The values of `--set`. Throws Error where they are outside the space.
TunableValues setValues(const Analysis &Source,
                        const std::vector<std::string> &Settings);

} // namespace pragmatune

#endif
