// Builds a CUDA or HIP variant into a shared object for the host.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_CPU_COMPILER_H
#define PRAGMATUNE_RUNTIME_BACKEND_CPU_COMPILER_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

/// Is in the path of every file of the prelude.
constexpr std::string_view CpuPreludeFolder = "cpu-prelude";

/// Names the host compiler, its version and what else decides its output.
/// Throws Error where it does not run.
std::string describeHostCompiler();

struct CpuTarget {
  unsigned Lanes = 32;
  /// As describeHostCompiler gives it.
  std::string Compiler;
  /// Launches can be checked. Sanitize adds checks of indices and alignment.
  bool IsChecked = false, Sanitize = false;
  /// `__CUDA_ARCH__`. Code for later GPUs tends to need what the device lacks.
  unsigned CudaArchitecture = 800;

  bool isClang() const { return Compiler.find("clang") != Compiler.npos; }
};

struct CpuBinary {
  std::string Image, Log;
};

/// Throws VariantFailure where the variant does not compile.
CpuBinary compileForCpu(const CompileJob &Job, const CpuTarget &Target);

/// Whether a path in a variant's line table is ours or the system's.
bool isLibrarySource(std::string_view Path);

} // namespace pragmatune

#endif
