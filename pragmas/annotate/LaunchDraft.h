// Drafts one launch description, from a kernel and a launch of it.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_LAUNCHDRAFT_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_LAUNCHDRAFT_H

#include "pragmas/annotate/Constants.h"
#include "pragmas/host/HostLaunch.h"

namespace pragmatune {

/// Marks the knobs that a launch tunes, and those that size its data.
void markLaunch(const HostLaunch &Host, CandidateConstants &Found);

/// The lines, with no ends. Host may be null.
std::vector<std::string> draftLaunch(const Snapshot &Parse,
                                     const Declaration &Kernel,
                                     const HostLaunch *Host,
                                     CandidateConstants &Found);

} // namespace pragmatune

#endif
