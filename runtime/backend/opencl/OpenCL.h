#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_OPENCL_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_OPENCL_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

Backend openclBackend();

} // namespace pragmatune

#endif
