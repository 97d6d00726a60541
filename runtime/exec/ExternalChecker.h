// Other people's tools that find races and bad accesses: Oclgrind for OpenCL,
// and compute-sanitizer on NVIDIA's GPUs. A worker runs under such a tool, and
// what that reports while a variant is verified becomes the variant's failure.

#ifndef PRAGMATUNE_RUNTIME_EXEC_EXTERNALCHECKER_H
#define PRAGMATUNE_RUNTIME_EXEC_EXTERNALCHECKER_H

#include "runtime/exec/Worker.h"

namespace pragmatune {

struct ExternalChecker {
  std::string Name;
  /// The device as its workers see it.
  DeviceInfo Target;
  WorkerFactory MakeWorker;
  /// The host's memory that a worker takes for each byte of a buffer.
  double MemoryFactor = 1;
};

/// Returns the tool that checks P as it runs on Target. Throws Error where
/// there is none, or it is not installed. With Samples it may run only some of
/// the blocks, so that outputs are incomplete.
ExternalChecker findExternalChecker(const Plan &P, const DeviceInfo &Target,
                                    bool Samples);

} // namespace pragmatune

#endif
