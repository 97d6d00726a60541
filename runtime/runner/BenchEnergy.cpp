// The part of VariantRunner that measures energy. A run may need the input that
// the run before has overwritten, so each gets restored buffers, and the energy
// of restoring alone is measured too and taken off.

#include "runtime/measure/Energy.h"
#include "runtime/runner/VariantRunner.h"

namespace pragmatune {

double VariantRunner::energyOf(const Config &Values,
                               const std::vector<Variant> &Variants,
                               double Milliseconds) {
  std::vector<std::size_t> Restored;
  for (const Variant &V : Variants)
    for (const ArgumentShape &A : V.Shape.Arguments)
      if (A.Spec->Use == Role::InOut || A.Spec->Use == Role::Scratch)
        Restored.push_back(A.bytes());
  for (const auto &[First, Held] : Stocks)
    for (const std::optional<GuardedBuffer> &Each : Held.Buffers)
      Restored.push_back(Each ? Each->initial().size() : 0);

  const auto Restore = [&] {
    for (const Variant &V : Variants)
      V.Data->restore(false);
    for (auto &[First, Held] : Stocks)
      Held.restore();
  };
  const auto Run = [&] {
    Restore();
    for (std::size_t I = 0; I < Variants.size(); ++I)
      if (const Variant &V = Variants[I];
          Work.Kernels.Launches[I].DriverEntry.empty())
        V.Binary.Code->enqueue(V.Shape.Threads, V.Data->arguments());
    for (const auto &[First, Held] : Stocks)
      for (const Step &Next : Held.Scripts.at(Values))
        Variants[Next.Launch].Binary.Code->enqueue(Next.Threads,
                                                   Next.Arguments);
  };
  const auto Measure = [&](const auto &Once) {
    const EnergyWindow Window;
    Guard.enter(Stage::Run, 2 * Window.MostSeconds + 4 * TimeoutSeconds);
    return measureEnergy(
        [&](std::size_t Count) {
          for (std::size_t I = 0; I < Count; ++I)
            Once();
          Target->finish();
        },
        [&] { return Target->joules(); }, Window);
  };
  const double Both = Measure(Run);
  if (Restored.empty())
    return Both;
  if (!Restoring.contains(Restored))
    Restoring[Restored] = Measure(Restore);
  if (Both <= Restoring[Restored])
    fail("the energy of '{}' cannot be measured: a run of {:.3g} ms is lost "
         "beside restoring its buffers; choose a larger problem, or name "
         "write-only buffers in out(...)",
         Work.Kernels.Name, Milliseconds);
  return Both - Restoring[Restored];
}

} // namespace pragmatune
