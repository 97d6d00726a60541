// Times launches between device events.
//
// On an idle GPU the first event is stamped before the host has sent the
// kernel, and that wait would count. So a kernel that spins goes first, and the
// rest queue up behind it. It spins for a set time rather than for a signal,
// which would deadlock wherever a launch blocks, as under a profiler.
//
// A short spin of a known number of cycles stands on each side of the timed
// work. How long those take gives the clock that the GPU really had.

#ifndef PRAGMATUNE_RUNTIME_BACKEND_GPU_TIMER_H
#define PRAGMATUNE_RUNTIME_BACKEND_GPU_TIMER_H

#include "runtime/backend/gpu/HelperKernel.h"

namespace pragmatune {

class Timer {
public:
  /// Measures what events cost on Stream. Gpu and Helper outlive this.
  Timer(const Context &Gpu, const HelperKernel &Helper, void *Stream = nullptr);

  /// Batch queues its work on Stream. The doubt of the result is Late or None.
  LaunchTime time(const LaunchBatch &Batch, void *Stream = nullptr);

private:
  void mark(void *Stream);
  /// Returns the milliseconds from the event numbered First to the next.
  double interval(std::size_t First) const;

  const Context &Gpu;
  const HelperKernel &Helper;
  /// The first Marks of them are recorded in this sample.
  std::vector<Handle> Events;
  std::size_t Marks = 0;
  /// From about 0.1 to 2 ms, by how long the host is found to need.
  static constexpr long long MinLeadCycles = 200'000, MaxLeadCycles = 3'200'000;
  long long LeadCycles = MinLeadCycles;
  /// What a pair of events adds to a time, and what an empty kernel takes.
  double OverheadMs = 0, EmptyMs = 0;
};

} // namespace pragmatune

#endif
