#include "runtime/backend/gpu/ClockHistory.h"

namespace pragmatune {
namespace {

/// After such a pause the clocks may have dropped, or a card at its power cap
/// may have room to boost.
constexpr double IdleSeconds = 0.5;
/// Clocks and power limits settle within this much work.
constexpr double WarmUpSeconds = 0.1;
/// Boosting moves the clock by a few percent all the time.
constexpr double ToleratedShare = 0.95;
/// A lasting drop becomes the usual clock within about ten samples.
constexpr double Weight = 0.2;

} // namespace

Disturbance ClockHistory::add(double Start, double End,
                              std::optional<double> Mhz) {
  if (!LastEnd || Start - *LastEnd > IdleSeconds)
    BusySeconds = 0;
  // A long sample is hardly changed by how it began.
  const bool WasIdle =
      BusySeconds < WarmUpSeconds && End - Start < 10 * WarmUpSeconds;
  BusySeconds += End - Start;
  LastEnd = End;
  if (WasIdle)
    return Disturbance::Idle;
  if (!Mhz)
    return Disturbance::None;
  const bool Dropped = *Mhz < ToleratedShare * UsualMhz;
  UsualMhz += (UsualMhz == 0 ? 1 : Weight) * (*Mhz - UsualMhz);
  return Dropped ? Disturbance::Slow : Disturbance::None;
}

} // namespace pragmatune
