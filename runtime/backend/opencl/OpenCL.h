#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_OPENCL_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_OPENCL_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/opencl/Api.h"

namespace pragmatune {

Backend openclBackend();

/// Its Id is empty where a worker would not find it, as for a sub-device.
DeviceInfo describeOpenCLDevice(cl_device_id Id);

} // namespace pragmatune

#endif
