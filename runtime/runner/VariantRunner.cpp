#include "runtime/runner/VariantRunner.h"

#include "runtime/measure/Sampling.h"
#include "runtime/plan/Uses.h"
#include "runtime/runner/DriverWorkload.h"
#include "runtime/runner/KernelWorkload.h"
#include "runtime/runner/ProgramWorkload.h"
#include "runtime/runner/RunSampler.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>
#include <set>
#include <utility>

namespace pragmatune {

Reply VariantRunner::handle(const Request &Job) {
  Reply Out;
  Out.Result.TimeoutSeconds = Job.TimeoutSeconds;
  try {
    Guard.enter(Stage::Prepare);
    if (Job.Work)
      assign(*Job.Work, Job.TimeoutSeconds);
    if (Session)
      Session->startRequest(Job.TimeoutSeconds, Job.Verify);
    if (Job.What == Request::Kind::Enumerate)
      Out.Devices = backendOf(Job.BackendName).Enumerate();
    else if (Job.What == Request::Kind::Answer)
      writeAnswer(Out);
    else if (Job.What == Request::Kind::Try)
      tryConfiguration(Job, Out);
  } catch (const VariantFailure &Failure) {
    Out.Result.Outcome = Failure.Outcome;
    Out.Result.Message = Failure.what();
    Out.Tainted = Failure.BreaksContext;
  } catch (const std::bad_alloc &) {
    Out.Fatal =
        "the host is out of memory; choose a smaller problem, or fewer --jobs";
  } catch (const std::exception &Failure) {
    Out.Fatal = Failure.what();
  }
  Out.Tainted |= Session && Session->isDamaged();
  Guard.rest();
  return Out;
}

void VariantRunner::assign(const Assignment &Work, double TimeoutSeconds) {
  Workloads.clear();
  Answers.reset();
  Energy = {};
  AnswerPath = Work.AnswerPath;
  Precise = Work.Precise;
  ComparesOutputs = Work.ComparesOutputs;
  if (isProgram(Work.Kernels)) {
    Session.reset();
    Workloads.push_back(
        std::make_unique<ProgramWorkload>(Work, Guard, TimeoutSeconds));
    return;
  }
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
  // Each workload's answer is freed before the next is computed.
  const auto ForgetAnswers = [this] {
    if (Session)
      Session->forgetAnswers();
  };
  ForgetAnswers();
  Answers.reset();
  if (!ComparesOutputs)
    return;
  AnswerWriter File(AnswerPath);
  for (const std::unique_ptr<Workload> &Each : Workloads) {
    const std::shared_ptr<void> OnExit(nullptr,
                                       [&](void *) { ForgetAnswers(); });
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
  if (!Session || !Session->work().Target.IsCpu || !Times)
    Pinned.reset();
  else if (!Pinned)
    Pinned.emplace();

  std::optional<double> FirstMs;
  if (Job.Verify)
    Charge(Result.VerifySeconds, [&] { FirstMs = verify(Out); });
  if (!Times)
    return;
  Charge(Result.RunSeconds, [&] { time(Job, FirstMs, Result); });
  if (Session)
    warnOfOtherProcesses(Out);
}

void VariantRunner::warnOfOtherProcesses(Reply &Out) {
  // Asking takes longer than many a launch.
  constexpr double PeriodSeconds = 1;
  if (SinceProcessCheck && SinceProcessCheck->seconds() < PeriodSeconds)
    return;
  SinceProcessCheck.emplace();
  if (Session->device().otherProcesses() > 0)
    Out.Warnings.push_back(
        fmt::format("another process is using {}, so times may be too long and "
                    "the winner may not be the fastest",
                    Session->work().Target.Id));
}

void VariantRunner::build(const Request &Job, Reply &Out) {
  if (!Session)
    return Workloads[0]->build(Job, Out);
  const Assignment &Work = Session->work();
  if (Job.TestsCompiler)
    Session->testCompiler();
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
  if (!ComparesOutputs) {
    std::ranges::for_each(Workloads, &Workload::runUnverified);
    return std::nullopt;
  }
  if (!Answers)
    Answers.emplace(AnswerPath);
  Measurement &Result = Out.Result;
  double Milliseconds = 0;
  bool Disturbed = false;
  for (std::size_t I = 0; I < Workloads.size(); ++I) {
    const Verification Done = Workloads[I]->verify(Answers->partsOf(I));
    Milliseconds += Done.Milliseconds;
    if (Result.Vacuous.empty())
      Result.Vacuous = Done.Vacuous;
    if (!Session)
      continue;
    const LaunchNotes Notes = Session->takeNotes();
    Out.BusyMs += Notes.ProcessorMs / Session->work().Target.ComputeUnits;
    Disturbed |= Notes.Doubt != Disturbance::None || Notes.Suspended;
  }
  Result.TimeMs.Median = Milliseconds;
  return Disturbed ? std::nullopt : std::optional(Milliseconds);
}

/// The rules of sampling go by how long a run takes, in whatever unit it is
/// measured.
void VariantRunner::sample(const Request &Job, std::optional<double> First,
                           const std::function<double()> &RunOnce,
                           Measurement &Result) const {
  const double Scale = Workloads[0]->millisecondsPerUnit();
  const auto Scaled = [&](std::optional<double> Cost) {
    return Cost ? std::optional(*Cost * Scale) : std::nullopt;
  };
  const auto RunScaled = [&] { return RunOnce() * Scale; };
  if (Job.Time == Request::Timer::Burst) {
    Result.TimeMs.Median = sampleBurst(RunScaled) / Scale;
    return;
  }
  const Timing Taken =
      sampleTime(RunScaled, {Scaled(Job.RivalMs), Scaled(First), Precise});
  Result.TimeMs = {Taken.TimeMs.Median / Scale, Taken.TimeMs.Low / Scale,
                   Taken.TimeMs.High / Scale};
  Result.Samples = Taken.Samples;
  Result.Rough = Taken.Rough;
}

void VariantRunner::time(const Request &Job, std::optional<double> FirstMs,
                         Measurement &Result) {
  Result.TimeMs = {};
  if (!Session)
    return sample(
        Job, FirstMs, [&] { return Workloads[0]->runOnce(); }, Result);
  std::vector<RunSampler> Samplers;
  for (const std::unique_ptr<Workload> &Each : Workloads) {
    Each->prepareTiming();
    Samplers.emplace_back(*Session, *Each);
    if (FirstMs && Samplers.back().needsBatch(*FirstMs))
      FirstMs.reset();
  }
  const auto RunAll = [&] {
    double Total = 0;
    for (RunSampler &Each : Samplers)
      Total += Each.sample();
    return Total;
  };
  Session->takeNotes();
  // The notice of a new stage wakes the tuner, which should be over before a
  // launch starts.
  Guard.enter(Stage::Run);
  sample(Job, FirstMs, RunAll, Result);
  Result.ClockMhz = Samplers.back().clockMhz();
  if (!Session->work().MeasuresEnergy)
    return;
  std::vector<QueuedRun> Runs;
  Runs.reserve(Workloads.size());
  for (const RunSampler &Each : Samplers)
    Runs.push_back(Each.run());
  Result.EnergyJ =
      Energy.measure(*Session, Runs, Result.TimeMs.Median, Job.TimeoutSeconds);
}

} // namespace pragmatune
