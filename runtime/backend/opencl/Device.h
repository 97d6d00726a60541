#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_DEVICE_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_DEVICE_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/opencl/Api.h"

namespace pragmatune {

std::unique_ptr<Device> openOpenCLDevice(cl_device_id Id,
                                         const DeviceInfo &Info,
                                         const DeviceOptions &Options);

} // namespace pragmatune

#endif
