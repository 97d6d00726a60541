// Finds the source of a kernel that a program launches. This header needs no
// Clang.

#ifndef PRAGMATUNE_PRAGMAS_KERNELSOURCE_H
#define PRAGMATUNE_PRAGMAS_KERNELSOURCE_H

#include "pragmas/Analysis.h"

namespace pragmatune {

struct KernelName {
  /// As RecordedLaunch::Kernel and RecordedLaunch::Signature.
  std::string Name, Signature;

  /// Returns the name with neither scopes nor template arguments.
  std::string bare() const;
  /// Returns a declaration called Variable that holds the kernel's address, and
  /// so instantiates it. With IsOverloaded, its type chooses among namesakes.
  std::string probe(std::string_view Variable, bool IsOverloaded) const;
};

/// Symbol is the kernel's name in the binary.
KernelName kernelNameOf(const std::string &Symbol);

struct KernelSource {
  /// As in Launch.
  std::string Entry;
  Source Code;
  std::vector<std::size_t> ParameterSizes;
  /// The `__constant__` and `__device__` variables that it may use.
  std::vector<std::string> Variables;
  /// The file that was parsed, which may only include the kernel.
  std::string File;
};

/// Returns nothing where the file and its headers do not define the kernel.
std::optional<KernelSource> findKernelSource(const SourceInput &Input,
                                             const KernelName &Kernel);

} // namespace pragmatune

#endif
