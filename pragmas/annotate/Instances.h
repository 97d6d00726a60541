// Finds in a parse the kernels, and the instances of templates, that a program
// has launched.

#ifndef PRAGMATUNE_PRAGMAS_ANNOTATE_INSTANCES_H
#define PRAGMATUNE_PRAGMAS_ANNOTATE_INSTANCES_H

#include "pragmas/KernelSource.h"
#include "pragmas/bind/Snapshot.h"

namespace pragmatune {

struct KernelInstance {
  /// Of a template, the pattern.
  const Declaration *Declared = nullptr;
  /// It has the types of the instance.
  const clang::FunctionDecl *Function = nullptr;
  bool IsOverloaded = false;
};

/// Returns the ParseJob::Epilogue that findInstance needs for Kernels.
std::string instanceProbes(llvm::ArrayRef<KernelName> Kernels);

/// Index is the position of Kernel among those that were probed.
std::optional<KernelInstance> findInstance(const Snapshot &Parse,
                                           const KernelName &Kernel,
                                           std::size_t Index);

} // namespace pragmatune

#endif
