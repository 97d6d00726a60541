// All that one annotated file says.

#ifndef PRAGMATUNE_PRAGMAS_LOWER_FILE_H
#define PRAGMATUNE_PRAGMAS_LOWER_FILE_H

#include "pragmas/lower/Description.h"

namespace pragmatune {

struct LoweredFile {
  std::string Path;
  std::vector<BoundTunable *> Tunables;
  std::vector<Description> Launches;
  /// Those that are tied to no one launch.
  std::vector<Restriction> Restrictions;
};

/// What a file that has lowered with no mistake leaves to look at.
struct Lowering {
  Model &File;
  /// One for each of Result.Launches.
  const std::vector<KernelUse> &Kernels;
  const Extractor &Cutter;
  const LoweredFile &Result;
};

/// The tunables have their values. Reports mistakes, and may parse again.
LoweredFile lowerFile(Model &File,
                      llvm::function_ref<void(const Lowering &)> Inspect);

} // namespace pragmatune

#endif
