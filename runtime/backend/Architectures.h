// What is known of a GPU from its architecture's name alone, with no driver.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_ARCHITECTURES_H
#define PRAGMATUNE_RUNTIME_BACKEND_ARCHITECTURES_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

/// Every architecture in the table, as in "sm_90" and "gfx90a".
std::vector<std::string> architectureNames();

/// A device that can only compile, with an Id such as "cuda:sm_90" or
/// "hip:gfx90a". Its compute units and memory are those of a well-known card.
/// Name may have a vendor's suffix, as in "sm_90a" or "gfx90a:xnack-". Throws
/// Error for an unknown architecture.
DeviceInfo describeArchitecture(std::string_view Name);

/// Which of the device's limits a launch would break, or else "".
std::string whyCannotLaunch(const DeviceInfo &Info, const Resources &Usage,
                            const Geometry &Shape);

} // namespace pragmatune

#endif
