// Puts a GPU's L2 cache into the state that `--cache` asks for. All of it is
// queued on the default stream.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_CACHECONTROL_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_CACHECONTROL_H

#include "runtime/backend/gpu/HelperKernel.h"

namespace pragmatune {

class CacheControl {
public:
  /// Gpu and Helper outlive this.
  CacheControl(const Context &Gpu, const HelperKernel &Helper,
               const DeviceInfo &Info, bool IsCold);

  /// Evicts everything. The cache must be a cold one.
  void flush() const;
  /// Reads as much of Buffers as a launch would leave in the cache.
  void warm(std::span<const Memory *const> Buffers) const;

private:
  const HelperKernel &Helper;
  std::int64_t Blocks;
  std::size_t CacheBytes;
  std::optional<GpuMemory> Filler;
};

} // namespace pragmatune

#endif
