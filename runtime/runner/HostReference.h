#ifndef PRAGMATUNE_RUNTIME_RUNNER_HOSTREFERENCE_H
#define PRAGMATUNE_RUNTIME_RUNNER_HOSTREFERENCE_H

#include "runtime/measure/Elements.h"
#include "runtime/runner/ArgumentContents.h"
#include "runtime/runner/DeviceSession.h"

namespace pragmatune {

/// Builds a host reference, whose Entry and Code have no placeholders, and
/// calls it on fresh arguments in their base types. Gives the compared buffers,
/// and nothing for other arguments. Throws Error where it does not build.
std::vector<Bytes> runHostReference(const DeviceSession &Session,
                                    const Reference &Function,
                                    const LaunchShape &Shape,
                                    const ArgumentContents &Inside,
                                    std::span<const ArgumentShape> Own);

} // namespace pragmatune

#endif
