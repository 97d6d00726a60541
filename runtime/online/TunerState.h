// What the calls of one kernel share with the thread that tunes it.

#ifndef PRAGMATUNE_RUNTIME_ONLINE_TUNERSTATE_H
#define PRAGMATUNE_RUNTIME_ONLINE_TUNERSTATE_H

#include "runtime/online/ApplicationCalls.h"
#include "runtime/online/OverheadBudget.h"
#include "runtime/online/WinnerCache.h"

#include <condition_variable>

namespace pragmatune {

/// Returns the seconds since the first call of this.
double onlineClock();

/// Prints a warning, unless one with that Cause has been printed.
void warnOnce(std::string_view What, const std::string &Cause);

/// Work that the thread has left for a call.
struct PendingWork {
  const std::function<void(const Call &)> &Work;
  double Seconds = 0;
  std::exception_ptr Failure;
};

/// The calls that have one Call::Key.
struct SizeState {
  Problem Size;
  /// ArgumentBinder::aliasesOf.
  std::string Aliases;
  /// There is nothing to launch, and so no variant.
  bool IsEmpty = false;
  /// Default has no Code.
  Variant Best, Default;
  std::vector<ArgumentBinder::Fixed> Fixed;
  /// Its next turn comes no sooner than at so many calls.
  std::uint64_t Count = 0, TurnAt = 0;
  double LastCall = 0, NextProbe = 0;
  /// From the latest launch that was timed.
  std::optional<double> ProbeMs;
  SlowdownDetector Watch;
  bool Settled = false, Remeasure = false, Captured = false;
  PendingWork *Pending = nullptr;

  bool waits() const { return !Settled && ProbeMs && Count >= TurnAt; }
};

struct TunerState {
  /// Kernel is the plan of Source's launch. Source and Options outlive this.
  TunerState(const OnlinePlan &Source, std::shared_ptr<const Plan> Kernel,
             const OnlineOptions &Options, std::unique_ptr<Attachment> Given);

  /// Ends the tuning with a warning. The calls go on with the best so far.
  void giveUp(const std::string &Cause);

  const OnlinePlan &Source;
  const std::shared_ptr<const Plan> Kernel;
  const OnlineOptions &Options;
  const std::unique_ptr<Attachment> Device;
  const ArgumentBinder Binder;
  const Config Defaults;
  WinnerCache Winners;

  /// Guards all below. A call holds it throughout.
  mutable std::mutex Lock;
  std::condition_variable_any Changed;
  bool Tunes = true;
  std::map<std::vector<std::int64_t>, std::shared_ptr<SizeState>> Sizes;
  /// Whatever a call has launched stays loaded, since a graph may hold it.
  std::map<Config, std::shared_ptr<LoadedKernel>> Programs;
  std::uint64_t CallCount = 0;
};

} // namespace pragmatune

#endif
