// The host's half of the gate: whether the program around a kernel stays right
// when new values are written into it.
//
// Seen is the review that came with Source, from
// `SourceOptions::analyze(&Seen)`. It holds all that these functions need, so
// they parse nothing and may be called for many configurations.

#ifndef PRAGMATUNE_TOOL_GATE_HOSTCHECKS_H
#define PRAGMATUNE_TOOL_GATE_HOSTCHECKS_H

#include "tool/rewrite/Rewrite.h"

namespace pragmatune {

/// A reason not to write some values.
struct Objection {
  /// As in "gemm.cu:12:5".
  std::string Location;
  /// What would be wrong, and what the user can do about it.
  std::string Message, Remedy;
};

/// Returns why the program would be wrong if Values were written, and the other
/// tunables kept the source's values. Only what the new values cause counts,
/// and a line with a NOLINT comment raises no objection.
std::vector<Objection> hostObjections(const Analysis &Source,
                                      const Review &Seen,
                                      const TunableValues &Values);

/// Returns the objections that some configuration of the space would raise,
/// each with an example. Tunables that cannot be written keep their values.
std::vector<Objection> possibleHostObjections(const Analysis &Source,
                                              const Review &Seen);

/// Returns a sentence for each OpenCL kernel that has a tunable in Values, with
/// the local and global work sizes that its host must use.
std::vector<std::string> requiredWorkSizes(const Analysis &Source,
                                           const TunableValues &Values);

} // namespace pragmatune

#endif
