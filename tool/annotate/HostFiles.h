// Finds the host of OpenCL kernels that no `host` clause names yet.

#ifndef PRAGMATUNE_TOOL_ANNOTATE_HOSTFILES_H
#define PRAGMATUNE_TOOL_ANNOTATE_HOSTFILES_H

#include <string>
#include <vector>

namespace pragmatune {

/// Returns the sources below the working directory that may be part of an
/// OpenCL host.
std::vector<std::string> findHosts(const std::vector<std::string> &Kernels);

} // namespace pragmatune

#endif
