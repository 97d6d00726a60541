// NVRTC and hiprtc, whose calls differ in little but their prefix.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_RUNTIMECOMPILER_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_RUNTIMECOMPILER_H

#include "runtime/backend/gpu/Binary.h"
#include "runtime/backend/gpu/Toolkit.h"

namespace pragmatune {

class RuntimeCompiler {
public:
  /// Prefers an NVRTC whose code a driver of DriverVersion runs, unless that is
  /// 0, and one that compiles for Target.
  static std::optional<RuntimeCompiler> find(Vendor Maker, int DriverVersion,
                                             const std::string &Target = "");
  static std::string whyNotFound(Vendor Maker);

  Attempt compile(const CompileJob &Job, const std::string &Target) const;

  /// As in "NVRTC 13.0".
  std::string describe() const;
  /// Returns text that changes when the library is replaced.
  std::string identity() const;
  /// NVRTC's, in the form of GpuDriver::version.
  int version() const { return Version; }

private:
  RuntimeCompiler(Vendor Maker, SharedLibrary Library);

  template <typename... Ts> int call(const char *Name, Ts... Arguments) const;
  template <typename... Ts> void must(const char *Name, Ts... Arguments) const;
  bool supports(const std::string &Target) const;
  std::string fetch(void *Program, const std::string &What) const;
  std::vector<std::string> options(const CompileJob &Job,
                                   const std::string &Target) const;

  Vendor Maker;
  SharedLibrary Library;
  std::filesystem::path File;
  int Version = 0;
};

} // namespace pragmatune

#endif
