// What compiling a variant for a GPU gives.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_BINARY_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_BINARY_H

#include "runtime/backend/Backend.h"

namespace pragmatune {

struct Binary {
  /// A cubin, or an AMD code object.
  std::string Image;
  /// The names in Image of the kernel, and then of each CompileJob::Symbols.
  std::vector<std::string> Names;
  /// CompileJob::Symbols.
  std::vector<std::string> Symbols;
  Resources Usage;
  std::string Log;
  /// The kernel synchronises its whole grid.
  bool Cooperative = false;
};

/// What came of running one compiler. It fills in Image, Log, and for NVIDIA
/// Names.
struct Attempt {
  /// As in "nvcc" or "NVRTC 13.0".
  std::string Compiler;
  bool Succeeded = false;
  Binary Code;
};

/// Leaves the log out. That has the compile time in it, and equal code must
/// give equal bytes.
std::string saveBinary(const Binary &Code);
/// Throws Error for bytes that saveBinary did not make.
Binary loadBinary(const std::string &Saved);

/// What a log of `ptxas -v` says of Kernel.
Resources ptxasResources(const std::string &Log, const std::string &Kernel);

/// What an AMD code object's metadata says of Kernel.
Resources codeObjectResources(std::string_view Image,
                              const std::string &Kernel);

/// The symbol of a code object that its variable Pointer starts out holding.
std::string codeObjectPointee(std::string_view Image, std::string_view Pointer);

/// Returns whether PTX reads the address of the memory in which a grid meets,
/// which the driver gives only to a cooperative launch.
inline bool readsGridWorkspace(std::string_view Ptx) {
  return Ptx.find("%envreg") != std::string_view::npos;
}

} // namespace pragmatune

#endif
