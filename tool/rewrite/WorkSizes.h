// Puts the work sizes of an OpenCL launch into words.

#ifndef PRAGMATUNE_TOOL_REWRITE_WORKSIZES_H
#define PRAGMATUNE_TOOL_REWRITE_WORKSIZES_H

#include "runtime/plan/Value.h"

namespace pragmatune {

/// Returns a sentence with the local and global sizes that a host must use.
std::string describeWorkSizes(const Launch &L, const Config &Values);

} // namespace pragmatune

#endif
