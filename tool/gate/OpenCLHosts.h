// What an OpenCL host in C, C++ or Python has of its own: work sizes, and the
// values and sizes of arguments.

#ifndef PRAGMATUNE_TOOL_GATE_OPENCLHOSTS_H
#define PRAGMATUNE_TOOL_GATE_OPENCLHOSTS_H

#include "tool/gate/HostComparison.h"

namespace pragmatune {

/// Reports each of those that would disagree with the kernel.
void compareOpenCLHost(const HostComparison &Both);

} // namespace pragmatune

#endif
