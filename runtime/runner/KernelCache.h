// A worker's compiled kernels. Configurations that give the same source share
// one, whatever their launch or problem size.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_KERNELCACHE_H
#define PRAGMATUNE_RUNTIME_RUNNER_KERNELCACHE_H

#include "runtime/runner/Watchdog.h"

#include <list>

namespace pragmatune {

/// Entry and Code are L's own, or those of its reference.
CompileJob compileJob(const Plan &P, const Launch &L, const SourceText &Entry,
                      const Source &Code, const Config &Values);

class KernelCache {
public:
  KernelCache(Device &Target, Watchdog &Guard) : Target(Target), Guard(Guard) {}

  struct Compiled {
    std::string Key;
    std::shared_ptr<Kernel> Code;
    /// Kernel::save.
    std::string Binary;
    /// It was compiled together with others.
    bool Joined = false;
  };

  /// Binary, unless empty, is what another worker made of Job. Throws
  /// VariantFailure.
  Compiled get(const Assignment &Work, const CompileJob &Job,
               const std::string &Binary = "");

  /// Compiles Jobs together for later calls of get, unless the first is held.
  void prepare(const Assignment &Work, const std::vector<CompileJob> &Jobs);
  void forgetJoined();

private:
  void hold(Compiled New);

  Device &Target;
  Watchdog &Guard;
  /// The most recently used first.
  std::list<Compiled> Held;
};

} // namespace pragmatune

#endif
