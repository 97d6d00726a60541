// Large inputs are made once, by the first worker that needs them, and kept in
// a file in memory that the tuner owns. Other workers, those that replace a
// crashed one, and the finals take them from there.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_SHAREDINPUTS_H
#define PRAGMATUNE_RUNTIME_RUNNER_SHAREDINPUTS_H

#include "runtime/measure/Shape.h"
#include "runtime/runner/BufferContents.h"

namespace pragmatune {

/// Returns what joinedContents(Users) does. Unless Path is empty, the file
/// there is asked first, and gets what it lacks while it has room.
BufferContents findOrMakeContents(const std::string &Path,
                                  std::span<const ArgumentShape> Users);

} // namespace pragmatune

#endif
