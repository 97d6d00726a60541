#ifndef PRAGMATUNE_PLAN_USES_H
#define PRAGMATUNE_PLAN_USES_H

// Which of a plan's tunables and sizes its parts depend on.

#include "runtime/plan/Value.h"

#include <set>

namespace pragmatune {

/// The names in an expression, which may be absent.
std::set<std::string> namesIn(const ExprText &Text);

/// Whether Text uses one of the plan's tunables.
bool followsTunable(const Plan &P, const ExprText &Text);

/// The problem size that a scalar argument receives, or else "".
std::string sizeReceived(const Plan &P, const Argument &A);

/// The plan of one launch by itself, with the tunables, sizes and restrictions
/// that concern it. Its objective is time, and it has no reference.
Plan planOfLaunch(const Plan &Whole, std::size_t Index);

/// Makes two of Arguments one buffer, with all that either is already. Throws
/// Error unless both are buffers.
void joinBuffers(std::vector<Argument> &Arguments, const std::string &One,
                 const std::string &Other);

/// The bytes of shared memory that a CUDA block gets without asking. Only
/// dynamic memory can exceed them.
constexpr std::int64_t MostSharedWithoutOptIn = 48 << 10;

/// Returns the names in L's geometry and arguments.
std::set<std::string> namesOfLaunch(const Launch &L);

/// The name of a whole program's plan, and so of its results.
constexpr std::string_view ProgramName = "program";

inline bool isProgram(const Plan &P) { return !P.Program.Run.empty(); }

/// Returns what P's device has to run.
inline Language dialectOf(const Plan &P) {
  return P.Launches.empty() ? P.Program.Dialect : P.Launches[0].Dialect;
}

/// Returns whether an `expect` clause gives A's right contents.
inline bool hasExpectation(const Argument &A) {
  return !A.ExpectedFill.empty() || !A.ExpectedFile.empty();
}

} // namespace pragmatune

#endif
