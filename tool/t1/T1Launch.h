// The kernel specification of a T1 file, as a launch description.

#ifndef PRAGMATUNE_TOOL_T1_T1LAUNCH_H
#define PRAGMATUNE_TOOL_T1_T1LAUNCH_H

#include "pragmas/Annotate.h"
#include "tool/t1/T1Space.h"

namespace pragmatune {

/// The clauses of each directive. T1's arguments go by position, so Declared
/// gives their names, if it is known. What cannot be carried over gets a
/// placeholder and a warning. The names of data files start from DataFolder.
std::vector<std::string> t1Launch(const Json &Specification, PythonScope Scope,
                                  const std::optional<KernelOutline> &Declared,
                                  const std::filesystem::path &DataFolder,
                                  std::vector<std::string> &Warnings);

} // namespace pragmatune

#endif
