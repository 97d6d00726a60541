// Runs the kernels that a driver's double is given. It cannot read machine
// code, so it finds the source of each binary in `$PRAGMATUNE_GPU_DUMP`, and
// runs that as the `cpu` device would.

#ifndef PRAGMATUNE_TEST_GPU_DOUBLES_EMULATION_H
#define PRAGMATUNE_TEST_GPU_DOUBLES_EMULATION_H

#include "runtime/backend/Backend.h"
#include "runtime/backend/cpu/Module.h"

namespace simulator {

/// What the handle of a texture or a surface points to.
struct EmulatedImage {
  void *Pixels = nullptr;
  std::size_t Width = 0, Height = 0, PixelBytes = 0;
  bool Normalized = false, AsFraction = false;
};

class EmulatedKernel {
public:
  /// Binary is a whole cubin or code object.
  EmulatedKernel(std::string_view Binary, unsigned Lanes);

  /// Returns the memory of a variable, given its name in the binary.
  std::span<std::byte> variable(const std::string &Name);
  /// Returns false if the kernel faults.
  bool run(const pragmatune::Geometry &Shape, void **Parameters);
  /// Compiles it for the host, unless that is done.
  const pragmatune::CpuModule &loaded();

private:
  unsigned Lanes;
  pragmatune::CompileJob Job;
  /// The binary's names for the kernel and for each of Job.Symbols.
  std::vector<std::string> Names;
  std::optional<pragmatune::CpuModule> Module;
};

} // namespace simulator

#endif
