#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_IMAGE_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_IMAGE_H

#include "runtime/backend/gpu/Context.h"

namespace pragmatune {

/// An array, which a kernel gets as a texture object or a surface object.
std::unique_ptr<GpuObject> createImage(const Context &Gpu,
                                       const ImageFormat &Format);

} // namespace pragmatune

#endif
