// Tells the tuner a worker's stage, and ends the worker with SIGALRM when a
// stage takes too long. Time for which the job is suspended, by SIGSTOP or by
// freezing its container, does not count. A process has at most one.

#ifndef PRAGMATUNE_RUNTIME_RUNNER_WATCHDOG_H
#define PRAGMATUNE_RUNTIME_RUNNER_WATCHDOG_H

#include "runtime/runner/Protocol.h"

#include <chrono>

namespace pragmatune {

class Watchdog {
public:
  /// With a negative Socket, as under a debugger, it does nothing.
  explicit Watchdog(int Socket);

  /// The limit for a reference, and for making the inputs.
  static constexpr double LongSeconds = 600;

  /// Starts a stage, or starts the current one's time again.
  void enter(Stage Next, double Seconds = LongSeconds);
  /// Lifts the limit between requests.
  void rest();

  /// If the job has been suspended since the last call of enter, returns an
  /// upper bound on the time for which it has run since then.
  std::optional<double> secondsAwakeIfSuspended() const;

private:
  void arm(double Seconds);

  int Socket;
  Stage Current = Stage::Prepare;
  double TickSeconds = 0;
  std::chrono::steady_clock::time_point Armed;
};

} // namespace pragmatune

#endif
