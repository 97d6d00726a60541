// nvcc, hipcc or Clang, run as a program on the device's half of a source.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_OFFLINECOMPILER_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_OFFLINECOMPILER_H

#include "runtime/backend/gpu/Binary.h"
#include "runtime/backend/gpu/Toolkit.h"

namespace pragmatune {

class OfflineCompiler {
public:
  /// Choice is a name or a path. Throws Error unless it is a compiler for Maker
  /// that is installed.
  OfflineCompiler(Vendor Maker, const std::string &Choice);

  Attempt compile(const CompileJob &Job, const std::string &Target) const;

  std::string name() const { return Program.filename(); }

  /// Returns the name and the version, as in "nvcc 13.0.88".
  std::string describe() const;
  /// Returns the program and what it says of its version.
  std::string identity() const;

private:
  std::vector<std::string> command(const CompileJob &Job,
                                   const std::string &Target) const;
  std::filesystem::path ptxas() const;

  Vendor Maker;
  std::filesystem::path Program;
  bool IsNvcc = false;
};

} // namespace pragmatune

#endif
