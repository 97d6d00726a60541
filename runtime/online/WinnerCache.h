// The tuned results that an application starts from, and to which it adds.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_WINNERCACHE_H
#define PRAGMATUNE_RUNTIME_ONLINE_WINNERCACHE_H

#include "runtime/backend/Backend.h"
#include "runtime/store/TunedFile.h"

#include <pragmatune/Online.h>

#include <mutex>

namespace pragmatune {

/// The winners that an application knows for one kernel: those that were built
/// into it, and those that it found. Any thread may use it.
class WinnerCache {
public:
  /// Kernel is the plan of Source's launch. Both outlive this.
  WinnerCache(const OnlinePlan &Source, const Plan &Kernel,
              const DeviceInfo &Target, const std::filesystem::path &Folder);

  /// Reads what earlier runs found. Throws Error where that is damaged.
  void load();

  /// What won at just this size on this device, and with these
  /// ArgumentBinder::aliasesOf.
  std::optional<Config> winner(const Problem &Size,
                               const std::string &Aliases) const;

  /// Winners to try first: of the nearest sizes, of other devices, and of
  /// kernels that share a tunable.
  std::vector<Config> guests(const Problem &Size) const;

  /// Stale ones too. The application's own come first.
  std::vector<TunedResult> all() const;

  /// Also writes the result that `rewrite` needs of kernels that share a
  /// tunable.
  void save(const TunedResult &New);

private:
  /// A value for each of the kernel's tunables.
  Config own(const Config &Values) const;
  std::optional<TunedResult> joined(const TunedResult &Own) const;

  const OnlinePlan &Source;
  const Plan &Kernel;
  std::string Device;
  std::filesystem::path File;
  mutable std::mutex Lock;
  std::vector<TunedResult> Found, BuiltIn;
};

} // namespace pragmatune

#endif
