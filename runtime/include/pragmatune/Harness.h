#ifndef PRAGMATUNE_HARNESS_H
#define PRAGMATUNE_HARNESS_H

#include <pragmatune/Plan.h>

namespace pragmatune {

/// The whole of a harness's `main`: takes the options of `pragmatune tune`,
/// tunes Plans, and gives the exit status. The workers are this program started
/// again, so whatever `main` does before this call, they do too.
int runHarness(const std::vector<Plan> &Plans, int Argc, char **Argv);

} // namespace pragmatune

#endif // PRAGMATUNE_HARNESS_H
