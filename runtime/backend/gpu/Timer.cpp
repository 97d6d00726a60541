#include "runtime/backend/gpu/Timer.h"

#include <algorithm>
#include <cmath>

namespace pragmatune {
namespace {

/// What an event resolves. No time is less, so that ratios are defined.
constexpr double ResolutionMs = 0.0005;
/// This takes about 50 us, so the events give the clock to 1%.
constexpr long long ProbeCycles = 100'000;
/// The shortest lead gives the host the time to queue so many runs.
constexpr std::size_t RunsPerLead = 8;

} // namespace

// The events cost a few microseconds themselves. One empty kernel and a row of
// them tell that apart from what each kernel in a stream costs.
Timer::Timer(const Context &Gpu, const HelperKernel &Helper, void *Stream)
    : Gpu(Gpu), Helper(Helper) {
  const auto MedianOf = [&](std::size_t Kernels) {
    std::array<double, 15> Times{};
    for (double &Time : Times)
      Time = Kernels * time({.Enqueue = [&] { Helper.spin(0, Stream); },
                             .Repeats = Kernels},
                            Stream)
                           .Milliseconds;
    std::ranges::sort(Times);
    return Times[Times.size() / 2];
  };
  constexpr std::size_t Row = 17;
  const double Many = MedianOf(Row), One = MedianOf(1);
  EmptyMs = std::max((Many - One) / (Row - 1), ResolutionMs);
  // More than this is a profiler's or another program's doing, and may pass.
  constexpr double MaxOverheadMs = 0.01;
  OverheadMs = std::clamp(One - EmptyMs, 0.0, MaxOverheadMs);
}

void Timer::mark(void *Stream) {
  if (Marks == Events.size())
    Events.push_back(createEvent(Gpu));
  Gpu.check(Gpu.Api.RecordEvent(Events[Marks++].get(), Stream),
            "record an event");
}

double Timer::interval(std::size_t First) const {
  float Milliseconds = 0;
  Gpu.check(Gpu.Api.ElapsedTime(&Milliseconds, Events[First].get(),
                                Events[First + 1].get()),
            "read an event's time");
  return Milliseconds - OverheadMs;
}

LaunchTime Timer::time(const LaunchBatch &Batch, void *Stream) {
  Marks = 0;
  Helper.spin(LeadCycles * (1 + Batch.Repeats / RunsPerLead), Stream);
  mark(Stream);
  Helper.spin(ProbeCycles, Stream);
  mark(Stream);
  // Each of these numbers the event before some timed work.
  std::vector<std::size_t> Starts;
  for (std::size_t Run = 0; Run < Batch.Repeats; ++Run) {
    if (Batch.Prepare) {
      Batch.Prepare();
      mark(Stream);
    }
    Batch.Enqueue();
    if (Batch.Prepare || Run + 1 == Batch.Repeats) {
      Starts.push_back(Marks - 1);
      mark(Stream);
    }
  }
  Helper.spin(ProbeCycles, Stream);
  mark(Stream);
  const bool InTime =
      Gpu.Api.QueryEvent(Events[0].get()) == GpuDriver::NotReady;
  // This is where a fault shows, and not every driver reports it twice.
  Gpu.finish(Stream);

  LaunchTime Taken;
  for (const std::size_t Start : Starts)
    Taken.Milliseconds += interval(Start) / Batch.Repeats;
  Taken.Milliseconds = std::max(Taken.Milliseconds, ResolutionMs);
  if (const double ProbeMs =
          std::max(interval(0), interval(Marks - 2)) - EmptyMs;
      InTime && ProbeMs > 0)
    Taken.ClockMhz = std::round(1e-3 * ProbeCycles / ProbeMs);
  // Past the longest lead, launches block and another try would be no better.
  if (!InTime && LeadCycles < MaxLeadCycles)
    Taken.Doubt = Disturbance::Late;
  // A first launch is often late, so the lead shrinks again.
  LeadCycles = InTime ? std::max(LeadCycles - LeadCycles / 16, MinLeadCycles)
                      : std::min(2 * LeadCycles, MaxLeadCycles);
  return Taken;
}

} // namespace pragmatune
