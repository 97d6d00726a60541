// How many blocks of a kernel a multiprocessor holds at once, from the limits
// that the vendors publish.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_OCCUPANCY_H
#define PRAGMATUNE_RUNTIME_BACKEND_OCCUPANCY_H

#include "runtime/measure/Measurement.h"
#include "runtime/plan/Geometry.h"

namespace pragmatune {

/// Returns the share of a multiprocessor's warps that the launch can have
/// resident, or nothing where the architecture or the registers are unknown.
std::optional<double> occupancy(const DeviceInfo &Info, const Resources &Usage,
                                const Geometry &Shape);

} // namespace pragmatune

#endif
