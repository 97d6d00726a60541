#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_TENSORMAP_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_TENSORMAP_H

#include "runtime/backend/gpu/Context.h"

namespace pragmatune {

/// Device::encodeTensorMap, for the tensor that begins at Start.
TensorMapBytes encodeTensorMap(const Context &Gpu, DeviceAddress Start,
                               Scalar Kind, const TensorLayout &Layout);

} // namespace pragmatune

#endif
