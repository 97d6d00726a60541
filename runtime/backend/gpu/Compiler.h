// Compiles CUDA and HIP variants for one architecture, with no context.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_COMPILER_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_COMPILER_H

#include "runtime/backend/gpu/OfflineCompiler.h"
#include "runtime/backend/gpu/RuntimeCompiler.h"

#include <set>

namespace pragmatune {

/// Tries the vendor's run-time compiler, which is several times faster, and
/// then the user's own. A job that is to be built as shipped gets only that.
class Compiler {
public:
  /// Target is as in "sm_90a" or "gfx90a". Choice is `--compiler`.
  /// DriverVersion is GpuDriver::version, or 0 where nothing will run. Throws
  /// Error where there is no compiler.
  Compiler(Vendor Maker, std::string Target, const std::string &Choice,
           int DriverVersion);

  /// Throws VariantFailure, or Error where not even an empty kernel compiles.
  Binary compile(const CompileJob &Job);

  /// The compiler that is tried first, as in "NVRTC 13.0".
  std::string describe() const;
  /// Returns the user's own compiler, or "" unless that is another one.
  std::string describeShipping() const;
  /// Returns text that changes when either compiler is replaced.
  std::string identity() const;

private:
  Attempt attempt(const CompileJob &Job, const std::string &For) const;
  void requireWorking(const CompileJob &Job, const std::string &For);

  Vendor Maker;
  std::string Target;
  std::optional<RuntimeCompiler> AtRunTime;
  std::optional<OfflineCompiler> Offline;
  /// The flags with which an empty kernel is known to compile.
  std::set<std::vector<std::string>> Working;
};

} // namespace pragmatune

#endif
