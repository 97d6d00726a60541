#include "runtime/measure/Energy.h"

#include "runtime/support/Error.h"
#include "runtime/support/Stopwatch.h"

#include <atomic>
#include <future>
#include <memory>
#include <thread>

namespace pragmatune {
namespace {

constexpr std::size_t LeastSteps = 5;
/// The device idles between batches, for some microseconds.
constexpr double BatchSeconds = 0.01;

/// The power between the first and the last step that it sees before Done.
double watch(const EnergyCounter &Read, std::atomic<std::size_t> &Steps,
             const std::atomic<bool> &Done) {
  const Stopwatch Clock;
  double Latest = Read(), First = 0, FirstAt = 0, LatestAt = 0;
  while (!Done) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const double Now = Read();
    if (Now == Latest)
      continue;
    // A counter that has wrapped starts the count again.
    if (Now < Latest)
      Steps = 0;
    Latest = Now;
    LatestAt = Clock.seconds();
    if (Steps++ == 0) {
      First = Latest;
      FirstAt = LatestAt;
    }
  }
  if (Steps < 2)
    fail("the energy counter does not move");
  return (Latest - First) / (LatestAt - FirstAt);
}

} // namespace

double measureEnergy(const std::function<void(std::size_t)> &RunMany,
                     const EnergyCounter &Read, const EnergyWindow &Window) {
  std::size_t Batch = 1, Runs = 0;
  Stopwatch Clock;
  do {
    const Stopwatch One;
    RunMany(Batch);
    Batch *= One.seconds() < BatchSeconds ? 2 : 1;
  } while (Clock.seconds() < Window.WarmUpSeconds);

  std::atomic<std::size_t> Steps = 0;
  std::atomic<bool> Done = false;
  std::future<double> Watts =
      std::async(std::launch::async, [&] { return watch(Read, Steps, Done); });
  double Seconds = 0;
  {
    const std::shared_ptr<void> Stop(nullptr, [&](void *) { Done = true; });
    Clock.lap();
    while (Seconds <
           (Steps < LeastSteps ? Window.MostSeconds : Window.LeastSeconds)) {
      RunMany(Batch);
      Seconds = Clock.seconds();
      Runs += Batch;
    }
  }
  return Watts.get() * Seconds / Runs;
}

} // namespace pragmatune
