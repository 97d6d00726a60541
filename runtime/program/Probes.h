// Edits that break a program on purpose. One that the program survives shows
// that the edits of a search would not reach it either.

#ifndef PRAGMATUNE_RUNTIME_PROGRAM_PROBES_H
#define PRAGMATUNE_RUNTIME_PROGRAM_PROBES_H

#include "runtime/plan/Value.h"

#include <pragmatune/Plan.h>

namespace pragmatune {

struct Probe {
  /// One for each of the program's files.
  std::vector<std::string> Texts;
  /// What to say if the program still builds and runs as before.
  std::string Complaint;
};

/// Returns the program's files with these values.
std::vector<std::string> textsFor(const Plan &P, const Config &Values);

/// Returns one for each file, and one for each macro that a build could
/// override.
std::vector<Probe> probesOf(const Plan &P);

} // namespace pragmatune

#endif
