// Treats all the tunables of some files as those of one whole program.

#ifndef PRAGMATUNE_TOOL_PROGRAM_PROGRAMANALYSIS_H
#define PRAGMATUNE_TOOL_PROGRAM_PROGRAMANALYSIS_H

#include "pragmas/Analysis.h"
#include "pragmas/Review.h"

namespace pragmatune {

/// Returns Source with one plan, which has every tunable and no commands yet. A
/// run of the program takes the place of what Seen assumes about its launches.
Analysis asProgram(Analysis Source, Review *Seen = nullptr);

/// Returns Source as a program if that is how it was tuned, going by
/// ResultFiles if there are any.
Analysis asTuned(Analysis Source, Review *Seen = nullptr,
                 const std::vector<std::string> &ResultFiles = {});

/// Returns the files that a rewrite would change, by their real paths.
std::vector<EditedFile> editedFiles(const Analysis &Source);

} // namespace pragmatune

#endif
