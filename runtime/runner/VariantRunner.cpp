#include "runtime/runner/VariantRunner.h"

#include "runtime/measure/Sampling.h"
#include "runtime/runner/DriverWorkload.h"
#include "runtime/runner/KernelWorkload.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

namespace pragmatune {
namespace {

/// A throttled device gets so many pauses to recover; after that, slow is its
/// normal speed.
constexpr int MostCoolDowns = 3;
constexpr std::chrono::milliseconds CoolDown(200);
/// A tool that limits a job's processor time suspends it all the time.
constexpr int MostSuspendedRuns = 8;

} // namespace

Reply VariantRunner::handle(const Request &Job) {
  Reply Out;
  Out.Result.TimeoutSeconds = Job.TimeoutSeconds;
  try {
    Guard.enter(Stage::Prepare);
    if (Job.Work)
      assign(*Job.Work);
    if (Session)
      Session->startRequest(Job.TimeoutSeconds);
    if (Job.What == Request::Kind::Enumerate)
      Out.Devices = backendOf(Job.BackendName).Enumerate();
    else if (Job.What == Request::Kind::Answer)
      writeAnswer(Out);
    else
      tryConfiguration(Job, Out);
  } catch (const VariantFailure &Failure) {
    Out.Result.Outcome = Failure.Outcome;
    Out.Result.Message = Failure.what();
  } catch (const std::bad_alloc &) {
    Out.Fatal =
        "the host is out of memory; choose a smaller problem, or fewer --jobs";
  } catch (const std::exception &Failure) {
    Out.Fatal = Failure.what();
  }
  Out.Tainted = Out.Result.Outcome == Status::Crashed ||
                (Session && Session->isDamaged());
  Guard.rest();
  return Out;
}

void VariantRunner::assign(const Assignment &Work) {
  Workloads.clear();
  Answers.reset();
  Energy = {};
  if (Session)
    Session->assign(Work);
  else
    Session.emplace(Work, Guard);
  std::set<std::string> Drivers;
  for (const Launch &L : Session->work().Kernels.Launches)
    if (L.DriverEntry.empty())
      Workloads.push_back(std::make_unique<KernelWorkload>(*Session, L));
    else if (Drivers.insert(L.DriverEntry).second)
      Workloads.push_back(std::make_unique<DriverWorkload>(*Session, L));
}

void VariantRunner::writeAnswer(Reply &Out) {
  Answers.reset();
  AnswerWriter File(Session->work().AnswerPath);
  for (const std::unique_ptr<Workload> &Each : Workloads) {
    WorkloadAnswer Answer = Each->computeAnswer();
    Guard.enter(Stage::Prepare);
    File.add(Answer.Parts);
    std::ranges::move(Answer.Warnings, std::back_inserter(Out.Warnings));
  }
}

void VariantRunner::tryConfiguration(const Request &Job, Reply &Out) {
  Measurement &Result = Out.Result;
  const auto Charge = [](double &Seconds, const auto &Step) {
    Stopwatch Clock;
    // A step that fails has cost time too.
    const std::shared_ptr<void> OnExit(nullptr,
                                       [&](void *) { Seconds = Clock.lap(); });
    Step();
  };
  Charge(Result.CompileSeconds, [&] { build(Job, Out); });

  // Linux may leave a driver's threads on one core, which multiplies a time.
  // They are free to move while other workers need cores too.
  const bool Times = Job.Time != Request::Timer::None;
  if (!Session->work().Target.IsCpu || !Times)
    Pinned.reset();
  else if (!Pinned)
    Pinned.emplace();

  std::optional<double> FirstMs;
  if (Job.Verify)
    Charge(Result.VerifySeconds, [&] { FirstMs = verify(Out); });
  if (Times)
    Charge(Result.RunSeconds, [&] { time(Job, FirstMs, Result); });
}

void VariantRunner::build(const Request &Job, Reply &Out) {
  const Assignment &Work = Session->work();
  if (Job.Standalone) {
    Session->kernels().forgetJoined();
  } else if (!Job.Ahead.empty()) {
    const Plan &P = Work.Kernels;
    for (const Launch &L : P.Launches) {
      std::vector Jobs{compileJob(P, L, L.Entry, L.Code, Job.Values)};
      for (const Config &Values : Job.Ahead)
        Jobs.push_back(compileJob(P, L, L.Entry, L.Code, Values));
      Session->kernels().compileTogether(Work, Jobs);
    }
  }
  for (const std::unique_ptr<Workload> &Each : Workloads)
    Each->build(Job, Out);
}

std::optional<double> VariantRunner::verify(Reply &Out) {
  if (!Answers)
    Answers.emplace(Session->work().AnswerPath);
  Measurement &Result = Out.Result;
  double Milliseconds = 0;
  bool Disturbed = false;
  for (std::size_t I = 0; I < Workloads.size(); ++I) {
    const Verification Done = Workloads[I]->verify(Answers->partsOf(I));
    Milliseconds += Done.Milliseconds;
    if (Result.Vacuous.empty())
      Result.Vacuous = Done.Vacuous;
    const LaunchNotes Notes = Session->takeNotes();
    Out.BusyMs += Notes.ProcessorMs / Session->work().Target.ComputeUnits;
    Disturbed |= Notes.Throttled || Notes.Suspended;
  }
  Result.TimeMs.Median = Milliseconds;
  return Disturbed ? std::nullopt : std::optional(Milliseconds);
}

void VariantRunner::time(const Request &Job, std::optional<double> FirstMs,
                         Measurement &Result) {
  Result.TimeMs = {};
  int CoolDowns = 0, SuspendedRuns = 0;
  const auto RunUndisturbed = [&](Workload &One) {
    while (true) {
      const double Milliseconds = One.runOnce();
      const LaunchNotes Notes = Session->takeNotes();
      Result.ClockMhz = Notes.ClockMhz;
      if (Notes.Throttled && CoolDowns++ < MostCoolDowns)
        std::this_thread::sleep_for(CoolDown);
      else if (!Notes.Suspended || SuspendedRuns++ >= MostSuspendedRuns)
        return Milliseconds;
    }
  };
  const auto RunAll = [&] {
    double Total = 0;
    for (const std::unique_ptr<Workload> &Each : Workloads)
      Total += RunUndisturbed(*Each);
    return Total;
  };
  for (const std::unique_ptr<Workload> &Each : Workloads)
    Each->prepareTiming();
  Session->takeNotes();
  // The notice of a new stage wakes the tuner, which should be over before a
  // launch starts.
  Guard.enter(Stage::Run);
  if (Job.Time == Request::Timer::Burst) {
    Result.TimeMs.Median = sampleBurst(RunAll);
  } else {
    const Timing Taken =
        sampleTime(RunAll, {Job.RivalMs, FirstMs, Session->work().Precise});
    Result.TimeMs = Taken.TimeMs;
    Result.Samples = Taken.Samples;
    Result.Rough = Taken.Rough;
  }
  if (!Session->work().MeasuresEnergy)
    return;
  std::vector<QueuedRun> Runs;
  Runs.reserve(Workloads.size());
  for (const std::unique_ptr<Workload> &Each : Workloads)
    Runs.push_back(Each->queuedRun());
  Result.EnergyJ =
      Energy.measure(*Session, Runs, Result.TimeMs.Median, Job.TimeoutSeconds);
}

} // namespace pragmatune
