// The one kernel of our own that runs on a GPU. It spins, which timing needs,
// or reads memory, which sets the state of the cache.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_HELPERKERNEL_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_HELPERKERNEL_H

#include "runtime/backend/gpu/Compiler.h"
#include "runtime/backend/gpu/Context.h"

namespace pragmatune {

class HelperKernel {
public:
  static Binary compile(Compiler &Tools);
  /// Compiled comes from compile.
  HelperKernel(const Context &Gpu, Binary Compiled)
      : Code(std::move(Compiled)), Loaded(Gpu, Code) {}

  /// Queues one thread that waits for so many cycles of the GPU's clock.
  void spin(long long Cycles, void *Stream) const;
  /// Queues Blocks that read from Start, which is a multiple of 16, onwards.
  void read(DeviceAddress Start, std::size_t Bytes, std::int64_t Blocks) const;

private:
  Binary Code;
  Module Loaded;
};

} // namespace pragmatune

#endif
