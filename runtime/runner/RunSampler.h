// Takes samples of one workload's time that can be believed. It restores the
// buffers and the cache before each run, runs a short kernel many times for one
// sample, and drops the samples that the device has doubts about.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_RUNSAMPLER_H
#define PRAGMATUNE_RUNTIME_RUNNER_RUNSAMPLER_H

#include "runtime/runner/DeviceSession.h"
#include "runtime/runner/Workload.h"

namespace pragmatune {

class RunSampler {
public:
  /// Timed is prepared for timing. Both outlive this.
  RunSampler(DeviceSession &Session, Workload &Timed)
      : Session(Session), Timed(Timed), Run(Timed.queuedRun()) {}

  /// Returns the milliseconds of one run.
  double sample();
  /// Returns whether a run of this length is too short to be a sample alone.
  bool needsBatch(double Milliseconds) const {
    return repeatsFor(Milliseconds) > 1;
  }

  const QueuedRun &run() const { return Run; }
  /// Returns the device's clock in the latest sample.
  std::optional<double> clockMhz() const { return ClockMhz; }

private:
  std::size_t repeatsFor(double Milliseconds) const;
  double take();
  bool shouldRetake(const LaunchNotes &Notes, double Seconds);

  DeviceSession &Session;
  Workload &Timed;
  QueuedRun Run;
  /// How many runs make a sample, once a first one has shown that.
  std::optional<std::size_t> Repeats;
  std::optional<double> ClockMhz;
  /// What has been spent on samples that were dropped.
  int Retakes = 0, CoolDowns = 0, SuspendedRuns = 0;
  double RetakeSeconds = 0;
};

} // namespace pragmatune

#endif
