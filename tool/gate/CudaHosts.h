// The `<<<…>>>` launches that the front end has not compared: those in other
// files and in skipped `#if` branches, and those of kernels with no
// description.

#ifndef PRAGMATUNE_TOOL_GATE_CUDAHOSTS_H
#define PRAGMATUNE_TOOL_GATE_CUDAHOSTS_H

#include "tool/gate/HostComparison.h"

namespace pragmatune {

/// Reports the launches of the kernel called Name that would disagree with it,
/// other than those with a grid in Parsed. Returns whether there are any
/// others.
bool compareCudaLaunches(const HostComparison &Both, std::string_view Name,
                         const std::set<FileRange> &Parsed);

/// Reports the launches of T's unmeasured kernels that have its old value as a
/// literal.
void findUnmeasuredLaunches(const HostText &Host, const Tunable &T,
                            const Value &New, std::vector<Finding> &Found);

/// Returns a kernel's name without its scopes and template arguments.
std::string plainKernelName(const std::string &Kernel);

} // namespace pragmatune

#endif
