#include "runtime/runner/RunSampler.h"

#include "runtime/support/Stopwatch.h"

#include <thread>

namespace pragmatune {
namespace {

/// Events resolve 0.5 us, which is 0.2% of a batch this long.
constexpr double BatchMs = 0.25;
/// The host has to queue a whole batch before the device starts on it.
constexpr std::size_t MostBatchedLaunches = 64;

/// Past these limits, what disturbs the samples is taken to be normal.
constexpr int MostRetakes = 12, MostCoolDowns = 3;
constexpr double MostRetakeSeconds = 1;
constexpr std::chrono::milliseconds CoolDown(200);
/// A tool that limits a job's processor time suspends it all the time.
constexpr int MostSuspendedRuns = 8;

} // namespace

std::size_t RunSampler::repeatsFor(double Milliseconds) const {
  // A cold cache is flushed before each launch, and a batch has only runs.
  if (!Session.device().queuesLaunches() || Run.RestoresImage ||
      (Session.work().Options.ColdCache && Run.Launches > 1))
    return 1;
  return std::max<std::size_t>(
      std::min<double>(BatchMs / Milliseconds,
                       static_cast<double>(MostBatchedLaunches) / Run.Launches),
      1);
}

double RunSampler::take() {
  const auto Restore = [this] {
    Run.Restore();
    if (!Run.RestoredBytes.empty())
      Session.device().warmCache(Run.Buffers);
  };
  if (Repeats.value_or(1) == 1) {
    Restore();
    const double Milliseconds = Timed.runOnce();
    if (!Repeats)
      Repeats = repeatsFor(Milliseconds);
    if (Repeats == 1)
      return Milliseconds;
    Session.takeNotes();
  }
  LaunchBatch Batch{.Enqueue = Run.Enqueue, .Repeats = *Repeats};
  if (!Run.RestoredBytes.empty())
    Batch.Prepare = Restore;
  return Session.launch(Batch);
}

/// Seconds is how long the sample with these Notes took.
bool RunSampler::shouldRetake(const LaunchNotes &Notes, double Seconds) {
  if (Notes.Suspended && SuspendedRuns++ < MostSuspendedRuns)
    return true;
  if (Notes.Doubt == Disturbance::None)
    return false;
  if (Notes.Doubt == Disturbance::Overheated && CoolDowns++ < MostCoolDowns) {
    std::this_thread::sleep_for(CoolDown);
    return true;
  }
  RetakeSeconds += Seconds;
  return RetakeSeconds < MostRetakeSeconds &&
         (Notes.Doubt == Disturbance::Idle || Retakes++ < MostRetakes);
}

double RunSampler::sample() {
  while (true) {
    const Stopwatch Clock;
    const double Milliseconds = take();
    const LaunchNotes Notes = Session.takeNotes();
    ClockMhz = Notes.ClockMhz;
    if (!shouldRetake(Notes, Clock.seconds()))
      return Milliseconds;
  }
}

} // namespace pragmatune
