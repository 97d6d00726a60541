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
  bool Succeeded = false;
  Binary Code;
};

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

} // namespace pragmatune

#endif
