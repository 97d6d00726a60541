#include "runtime/runner/EnergyMeter.h"

#include "runtime/measure/Energy.h"

namespace pragmatune {

double EnergyMeter::measure(DeviceSession &Session,
                            const std::vector<QueuedRun> &Runs,
                            double Milliseconds, double TimeoutSeconds) {
  const auto Restore = [&] {
    for (const QueuedRun &Run : Runs)
      Run.Restore();
  };
  const auto RestoreAndRun = [&] {
    Restore();
    for (const QueuedRun &Run : Runs)
      Run.Enqueue();
  };
  const auto JoulesOf = [&](const auto &Once) {
    const EnergyWindow Window;
    Session.watchdog().enter(Stage::Run,
                             2 * Window.mostSeconds() + 8 * TimeoutSeconds);
    return measureEnergy(
        [&](std::size_t Count) {
          for (std::size_t I = 0; I < Count; ++I)
            Once();
          Session.device().finish();
        },
        Session.device().energySensor(), Window);
  };

  std::vector<std::size_t> Sizes;
  for (const QueuedRun &Run : Runs)
    Sizes.insert(Sizes.end(), Run.RestoredBytes.begin(),
                 Run.RestoredBytes.end());
  const double Both = JoulesOf(RestoreAndRun);
  if (Sizes.empty())
    return Both;
  if (!RestoreJoules.contains(Sizes))
    RestoreJoules[Sizes] = JoulesOf(Restore);
  if (Both <= RestoreJoules[Sizes])
    fail("the energy of '{}' cannot be measured: a run of {:.3g} ms is lost "
         "beside restoring its buffers; choose a larger problem, or name "
         "write-only buffers in out(...)",
         Session.work().Kernels.Name, Milliseconds);
  return Both - RestoreJoules[Sizes];
}

} // namespace pragmatune
