#ifndef PRAGMATUNE_RUNTIME_BACKEND_OPENCL_IMAGE_H
#define PRAGMATUNE_RUNTIME_BACKEND_OPENCL_IMAGE_H

#include "runtime/backend/opencl/Session.h"

namespace pragmatune {

std::unique_ptr<OpenCLObject> createImage(const Session &S,
                                          const ImageFormat &Format);
ClHandle<cl_sampler> createSampler(const Session &S, const Sampling &Reads);

} // namespace pragmatune

#endif
