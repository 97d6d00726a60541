// Names a process in a way that outlives it, so that what a killed run leaves
// on disk can be told from what a live one is using. File locks cannot do this
// in a folder that several machines share.

#ifndef PRAGMATUNE_RUNTIME_SUPPORT_PROCESSIDENTITY_H
#define PRAGMATUNE_RUNTIME_SUPPORT_PROCESSIDENTITY_H

#include <string>

namespace pragmatune {

/// Returns words that name this process: its machine, its process ID, when it
/// started, its PID namespace and the machine's boot.
std::string processIdentity();

/// Returns true only if the process has certainly ended. For one on another
/// machine or in another container that cannot be known. Words that follow the
/// identity are ignored.
bool hasEnded(const std::string &Identity);

} // namespace pragmatune

#endif
