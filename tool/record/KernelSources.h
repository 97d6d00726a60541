// The sources of the kernels that a recorded program launches.

#ifndef PRAGMATUNE_TOOL_RECORD_KERNELSOURCES_H
#define PRAGMATUNE_TOOL_RECORD_KERNELSOURCES_H

#include "pragmas/KernelSource.h"
#include "tool/SourceOptions.h"

namespace pragmatune {

class KernelSources {
public:
  /// A kernel that Named's files lack is sought below the working directory.
  KernelSources(SourceOptions Named, bool IsOnCpu);

  /// These throw Error where no source defines the kernel.
  const KernelSource &find(const std::string &Symbol);
  /// Returns a shared object for the cpu device.
  std::string compile(const std::string &Symbol);

private:
  std::vector<std::string> candidates(const KernelName &Kernel) const;

  SourceOptions Named;
  std::map<std::string, KernelSource> Found;
};

} // namespace pragmatune

#endif
