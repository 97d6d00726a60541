#include "runtime/measure/Energy.h"

#include "runtime/support/Error.h"
#include "runtime/support/Stopwatch.h"

#include <cmath>
#include <future>
#include <thread>

namespace pragmatune {
namespace {

using Duration = std::chrono::duration<double>;

/// The device idles between batches, for some microseconds.
constexpr double BatchSeconds = 0.01;
/// NVML's power is good to 5%, and a step of the counter is up to 10% of a
/// window.
constexpr double MostDisagreement = 0.2;
constexpr int MostReads = 4;

/// A read is tried again after a tenth of the window, which is whole steps.
double readJoules(const EnergySensor &Sensor, double WindowSeconds) {
  for (int Read = 0; Read < MostReads; ++Read) {
    if (const std::optional<double> Joules = Sensor.Joules())
      return *Joules;
    std::this_thread::sleep_for(Duration(WindowSeconds / 10));
  }
  fail("the energy counter cannot be read");
}

struct Power {
  double Counted = 0;
  std::optional<double> Reported;

  bool isBelievable() const {
    return Counted > 0 && (!Reported || std::abs(Counted - *Reported) <=
                                            MostDisagreement * *Reported);
  }
};

Power watchPower(const EnergySensor &Sensor, double Seconds) {
  const double First = readJoules(Sensor, Seconds);
  const Stopwatch Clock;
  std::this_thread::sleep_for(Duration(Seconds));
  const double Joules = readJoules(Sensor, Seconds) - First;
  return {Joules / Clock.seconds(), Sensor.Watts()};
}

} // namespace

double measureEnergy(const std::function<void(std::size_t)> &RunMany,
                     const EnergySensor &Sensor, const EnergyWindow &Window) {
  std::size_t Batch = 1;
  Stopwatch Clock;
  do {
    const Stopwatch One;
    RunMany(Batch);
    Batch *= One.seconds() < BatchSeconds ? 2 : 1;
  } while (Clock.seconds() < Window.WarmUpSeconds);

  Power Drawn;
  for (int Attempt = 0; Attempt < Window.Attempts; ++Attempt) {
    std::future<Power> Watched =
        std::async(std::launch::async, watchPower, std::cref(Sensor),
                   Window.Seconds * (1 << Attempt));
    std::size_t Runs = 0;
    Clock.lap();
    do {
      RunMany(Batch);
      Runs += Batch;
    } while (Watched.wait_for(Duration(0)) != std::future_status::ready);
    Drawn = Watched.get();
    if (Drawn.isBelievable())
      return Drawn.Counted * Clock.seconds() / Runs;
  }
  if (Drawn.Counted <= 0)
    fail("the energy counter does not move");
  fail("the energy counter cannot be trusted: it gives {:.3g} W, and the "
       "device's power reading gives {:.3g} W",
       Drawn.Counted, Drawn.Reported.value_or(0));
}

} // namespace pragmatune
