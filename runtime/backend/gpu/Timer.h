// Times a launch between two device events.
//
// On an idle GPU the first event is stamped before the host has sent the
// kernel, and that wait would count. So a kernel that spins goes first, and the
// rest queue up behind it. It spins for a set time rather than for a signal,
// which would deadlock wherever a launch blocks, as under a profiler.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_TIMER_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_TIMER_H

#include "runtime/backend/gpu/Compiler.h"
#include "runtime/backend/gpu/Context.h"
#include "runtime/backend/gpu/Sensor.h"

#include <chrono>

namespace pragmatune {

class Timer {
public:
  /// Throws Error where the GPU cannot run what Tools compiles.
  Timer(const Context &Gpu, const DeviceInfo &Info, Compiler &Tools,
        bool ColdCache);

  /// Enqueue queues the work to be timed.
  LaunchTime time(const std::function<void()> &Enqueue);
  /// Null where there is none.
  const Sensor *sensor() const { return Clock.get(); }

private:
  void enqueueHelper(const Geometry &Shape, long long Cycles,
                     DeviceAddress Data, std::size_t Bytes) const;
  /// Meanwhile is called while the GPU works.
  double betweenEvents(const std::function<void()> &Enqueue,
                       const std::function<void()> &Meanwhile);
  void calibrate();
  void readClock();

  const Context &Gpu;
  Binary HelperCode;
  std::optional<Module> Helper;
  Handle Start, Stop;
  /// From about 0.1 to 2 ms, by how long the host is found to need.
  static constexpr long long MinSpinCycles = 200'000, MaxSpinCycles = 3'200'000;
  long long SpinCycles = MinSpinCycles;
  /// What the events add to a time.
  double OverheadMs = 0;

  std::optional<GpuMemory> Flush;
  std::size_t FlushBytes = 0;
  Geometry FlushShape;

  std::unique_ptr<Sensor> Clock;
  ThrottleDetector Throttling;
  std::chrono::steady_clock::time_point NextReading;
  LaunchTime Latest;
};

} // namespace pragmatune

#endif
