// A plan's sources have the user's own headers inlined, but still include those
// of libraries. Whatever is kept of a compilation has to be keyed by them too.

#ifndef PRAGMATUNE_RUNTIME_PLAN_LIBRARYHEADERS_H
#define PRAGMATUNE_RUNTIME_PLAN_LIBRARYHEADERS_H

#include <pragmatune/Plan.h>

namespace pragmatune {

/// Returns a digest of the headers that Code reads from the folders in its
/// flags and in the environment, or "" where it reads none. With SystemToo, the
/// system's folders count as well. A process reads each header once.
std::string libraryHeadersDigest(const Source &Code, bool SystemToo);

} // namespace pragmatune

#endif
