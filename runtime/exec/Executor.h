// An Executor takes configurations of one plan, and gives back measurements. It
// hides where and how they run: DeviceExecutor schedules the worker processes
// of one device, and MultiDeviceExecutor, in runtime/cluster, spreads the work
// over several devices or MPI ranks.
//
// Select a problem first. Then either submit configurations and poll for their
// results, or call runAlone for one at a time.

#ifndef PRAGMATUNE_RUNTIME_EXEC_EXECUTOR_H
#define PRAGMATUNE_RUNTIME_EXEC_EXECUTOR_H

#include "runtime/runner/Protocol.h"

#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

namespace pragmatune {

/// What the caller has measured so far at the selected problem.
struct KnownTimes {
  /// The default configuration's time sets the limit on a launch, and the times
  /// of several devices are scaled so that they agree on it.
  std::optional<double> DefaultMs, DefaultJoules;
  /// Timing stops early for a configuration that is clearly slower than this.
  std::optional<double> BestMs;
};

/// What the caller will do with a problem that it selects.
enum class Purpose {
  /// It submits configurations, which every device may run.
  Search,
  /// It only calls runAlone, so only the lead device is set up.
  RunAlone,
  /// As RunAlone, at a size that may not work at all. No warning is printed,
  /// and
  /// a failure of the set-up or the reference is returned, not thrown.
  Tentative
};

/// One plan at one problem size, and how it will be used.
struct ProblemSetup {
  Assignment Work;
  /// The user's limit on a launch, in seconds. Without one, the limit follows
  /// the default configuration's time.
  std::optional<double> Timeout;
  Purpose Use = Purpose::Search;
  KnownTimes Times;
  /// The search learns from results, so queues are kept short.
  bool Adaptive = false;
  /// The capacity exceeds this only as far as it must to keep each device busy.
  std::size_t MostOutstanding = SIZE_MAX;
  /// Configurations that runAlone will get. They may be compiled in parallel
  /// beforehand.
  std::vector<Config> Upcoming;
};

/// The outcome of one configuration.
struct Completion {
  Config Values;
  Measurement Result;
  /// The number of the device that ran it, where there are several.
  std::size_t Device = 0;
  /// Only at a tentative problem: the set-up or the reference failed, so Result
  /// is a failure that says nothing about the configuration.
  bool Inconclusive = false;
};

/// Thrown by runAlone when the lead device is gone. Earlier times do not
/// compare with those of the next lead, so select the problem again and start
/// over.
class LeadLost : public std::exception {};

class Executor {
public:
  virtual ~Executor() = default;

  /// Cancels what is outstanding, and turns to another problem. The reference
  /// outputs of a size are computed the first time that it is selected. Returns
  /// the default configuration's failure if that prevents it, and throws Error
  /// if the reference or the device fails.
  virtual Measurement select(const ProblemSetup &Setup) = 0;

  /// Replaces ProblemSetup::Times.
  virtual void setTimes(const KnownTimes &Times) = 0;

  /// Returns how many configurations should be outstanding at once.
  virtual std::size_t capacity() const = 0;
  virtual void submit(const Config &Values) = 0;
  /// Waits a fraction of a second for any submitted configuration. Throws Error
  /// if the device has stopped working, and Interrupted.
  virtual std::optional<Completion> poll() = 0;
  /// Drops the submitted configurations that poll has not returned.
  virtual void cancel() = 0;

  /// Runs Values on the lead device with nothing beside it, and waits. With
  /// Timer::None it only verifies, with Timer::Burst it only times, and with
  /// Timer::Estimate it does both. Nothing may be outstanding.
  virtual Completion runAlone(const Config &Values, Request::Timer Time) = 0;
};

} // namespace pragmatune

#endif
