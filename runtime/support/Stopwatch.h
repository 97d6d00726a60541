#ifndef PRAGMATUNE_RUNTIME_SUPPORT_STOPWATCH_H
#define PRAGMATUNE_RUNTIME_SUPPORT_STOPWATCH_H

#include <chrono>

namespace pragmatune {

class Stopwatch {
public:
  double seconds() const {
    return std::chrono::duration<double>(Clock::now() - Start).count();
  }
  /// Gives the seconds so far, and starts again.
  double lap() {
    const double Elapsed = seconds();
    Start = Clock::now();
    return Elapsed;
  }

private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point Start = Clock::now();
};

} // namespace pragmatune

#endif
