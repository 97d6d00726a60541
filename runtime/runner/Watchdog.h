#ifndef PRAGMATUNE_RUNTIME_RUNNER_WATCHDOG_H
#define PRAGMATUNE_RUNTIME_RUNNER_WATCHDOG_H

#include "runtime/runner/Protocol.h"

namespace pragmatune {

/// Tells the tuner a worker's stage, and ends the worker with SIGALRM when a
/// stage takes too long.
class Watchdog {
public:
  /// With a negative Socket, as under a debugger, it does nothing.
  explicit Watchdog(int Socket) : Socket(Socket) {}

  /// For a reference, and for making the inputs.
  static constexpr double LongSeconds = 600;

  void enter(Stage Next, double Seconds = LongSeconds);
  /// Between requests there is no limit.
  void rest();

private:
  void arm(double Seconds) const;

  int Socket;
  Stage Current = Stage::Prepare;
};

} // namespace pragmatune

#endif
