// A worker's compiled kernels. Configurations that give the same source share
// one, whatever their launch or problem size.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_KERNELCACHE_H
#define PRAGMATUNE_RUNTIME_RUNNER_KERNELCACHE_H

#include "runtime/runner/Watchdog.h"

#include <list>

namespace pragmatune {

/// Kernel and Code are L's own, or those of its reference.
CompileJob compileJob(const Plan &P, const Launch &L, const SourceText &Kernel,
                      const Source &Code, const Config &Values);

class KernelCache {
public:
  KernelCache(Device &Target, Watchdog &Guard) : Target(Target), Guard(Guard) {}

  struct Entry {
    std::string Key;
    std::shared_ptr<Kernel> Code;
    /// What Kernel::save returns.
    std::string Saved;
    /// It was compiled together with others.
    bool Joined = false;
  };

  /// Binary, unless empty, is what another worker made of Job. Throws
  /// VariantFailure.
  Entry get(const Assignment &Work, const CompileJob &Job,
            const std::string &Binary = "");

  /// Compiles Jobs together for later calls of get, unless the first is held.
  void compileTogether(const Assignment &Work,
                       const std::vector<CompileJob> &Jobs);
  void forgetJoined();

private:
  std::string keyOf(const Assignment &Work, const CompileJob &Job) const;
  void hold(Entry New);

  Device &Target;
  const std::string CompilerIdentity = Target.compilerIdentity();
  Watchdog &Guard;
  /// The most recently used first.
  std::list<Entry> Held;
};

} // namespace pragmatune

#endif
