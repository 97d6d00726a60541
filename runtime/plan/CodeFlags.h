// The compiler flags that change what a kernel computes without changing its
// text. A fingerprint does not cover them, so results record them beside it.

#ifndef PRAGMATUNE_RUNTIME_PLAN_CODEFLAGS_H
#define PRAGMATUNE_RUNTIME_PLAN_CODEFLAGS_H

#include <pragmatune/Plan.h>

#include <set>

namespace pragmatune {

/// Returns the environment variables that are set and give Dialect's compilers
/// more flags, as in " NVCC_APPEND_FLAGS=-G".
std::string flagsFromEnvironment(Language Dialect);

/// Returns the flags of the plan and of the environment that change arithmetic
/// or the generated code, such as `--use_fast_math`. Include paths, warnings
/// and the choice of an architecture are not among them.
std::set<std::string> codeFlags(const Plan &P);

} // namespace pragmatune

#endif
