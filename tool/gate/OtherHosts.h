// Host code in files that the analysis has not read: OpenCL hosts, and sources
// that launch a CUDA or HIP kernel of another file. These may need any headers
// and flags, so they are read as tokens, and not parsed.

#ifndef PRAGMATUNE_TOOL_GATE_OTHERHOSTS_H
#define PRAGMATUNE_TOOL_GATE_OTHERHOSTS_H

#include "tool/gate/Project.h"

namespace pragmatune {

/// Returns where those hosts would disagree with Changes, none of which is a
/// default. With ByHeader, only hosts that take a tuned header's options count.
std::vector<Finding> findInOtherHosts(const Project &Around,
                                      const Analysis &Source,
                                      const TunableValues &Changes,
                                      bool ByHeader);

/// Returns the same for the analysed files' own launches that Seen has not
/// compared.
std::vector<Finding> findInUnparsedLaunches(const Analysis &Source,
                                            const Review &Seen,
                                            const TunableValues &Changes);

/// Returns the other files that load or launch the kernels of Source.
std::vector<std::string> hostsOf(const Project &Around, const Analysis &Source);

} // namespace pragmatune

#endif
