// Takes configurations through the workers. Many compile at once, and one at a
// time is timed. On a GPU both go on together. Where the device is the CPU they
// take turns, so that nothing runs beside a kernel that is being timed.

#ifndef PRAGMATUNE_RUNTIME_EXEC_PIPELINE_H
#define PRAGMATUNE_RUNTIME_EXEC_PIPELINE_H

#include "runtime/exec/WorkerPool.h"

#include <deque>

namespace pragmatune {

/// How far each configuration is taken.
enum class Depth { Compile, Verify, Time };

class Pipeline {
public:
  /// InProcess starts no worker, so that a debugger sees the kernel.
  Pipeline(const DeviceInfo &Target, std::size_t Jobs, Depth Goal,
           bool InProcess = false);

  /// Drops whatever is outstanding. Timeout is the user's limit on a launch;
  /// without it, the limit follows the default configuration's time.
  void assign(Assignment Work, std::optional<double> Timeout);
  void abandon();

  /// Writes the file of the assignment's answer, while a second worker compiles
  /// the default configuration. Call it with nothing outstanding.
  Reply makeAnswer();

  /// How long a launch of the default configuration takes, if it is known.
  void expect(double Milliseconds) { DefaultMs = Milliseconds; }
  double timeoutSeconds() const;
  /// Timing stops early for a configuration that is clearly behind this time.
  void race(double Milliseconds) { RivalMs = Milliseconds; }

  /// How many configurations keep every worker busy. More suit a search that
  /// does not learn from results.
  std::size_t capacity(bool Adaptive) const;
  void submit(const Config &Values);

  struct Done {
    Config Values;
    Measurement Result;
    /// Which station measured it, where there are several.
    std::size_t Station = 0;
  };
  /// Waits briefly for any outstanding configuration. Throws Error where a run
  /// of failures turns out to be the device's.
  std::optional<Done> poll(int Wake = -1);

  /// Verifies or times Values with nothing else running, and always in the same
  /// worker. Call it with nothing outstanding.
  Measurement runAlone(const Config &Values, Request::Timer Time);
  /// Has all workers compile what runAlone is about to get, where the search
  /// has not. Call it with nothing outstanding.
  void warm(const std::vector<Config> &Coming);

private:
  struct Item {
    Config Values;
    /// The seat that runs it.
    std::size_t Seat = 0;
    /// While it is queued: that seat has it compiled, or soon will.
    bool Reserved = false;
    /// It was to be compiled together with others.
    bool Joined = false;
    /// From the parallel stage.
    Reply First;
    bool Verified = false, Alone = false;
    /// The default configuration, run again to test the device.
    bool Probe = false;
  };

  bool verifiesInParallel() const;
  double sharedTimeout() const;
  void dispatch();
  void reserve(std::size_t Seat);
  void startShared(std::size_t Seat);
  std::optional<Done> skipTiming();
  void startAlone(Item Next);
  std::optional<Done> advance(std::size_t Seat, Reply Answer);
  Done finish(const Item &Last, Measurement Result);
  Reply await(std::size_t Seat);

  WorkerPool Workers;
  std::size_t Jobs;
  Depth Goal;
  /// Every worker both compiles and runs. Otherwise only the first one runs.
  bool Symmetric;
  /// Variants are compiled several to a program, until one of those fails.
  bool Joins, HasJoined = false;

  Config Defaults;
  std::optional<double> Timeout, DefaultMs, RivalMs;
  std::deque<Item> Queued, Ready;
  std::vector<Item> Running;
  /// Results by Reply::Identity.
  std::map<std::string, Measurement> Twins;
  bool TimingPhase = false;
  std::size_t FailuresInARow = 0;
};

} // namespace pragmatune

#endif // PRAGMATUNE_RUNTIME_EXEC_PIPELINE_H
