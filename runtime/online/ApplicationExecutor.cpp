#include "runtime/online/ApplicationExecutor.h"

#include "runtime/measure/Fill.h"
#include "runtime/measure/Finals.h"
#include "runtime/measure/Sampling.h"
#include "runtime/measure/VacuityCheck.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// A contest ends after so many rounds or losses, or when its first round is
/// lost by this ratio.
constexpr std::size_t MostRounds = 12, MostLosses = 3;
constexpr double ClearLoss = 1.15;

/// A worker's launch shares the device with the application's. One that takes
/// longer than that explains is not worth holding up a call for.
constexpr double HopelessFactor = 4, HopelessMs = 20;

void setTime(Measurement &Result, double Milliseconds) {
  Result.TimeMs = {Milliseconds, Milliseconds, Milliseconds};
  Result.Samples = 1;
}

} // namespace

ApplicationExecutor::ApplicationExecutor(const Task &Job,
                                         const ArgumentBinder &Binder,
                                         Attachment &Device,
                                         ApplicationCalls &App,
                                         LiveVariants Given)
    : Job(Job), Binder(Binder), Device(Device), App(App),
      Live(std::move(Given)),
      Constants(merged(Job.Problems[0], deviceBindings(&Job.Target))),
      Copies(Device, *Job.Kernels, Live.Default.Shape), Sandbox(Job, App) {}

/// Returns the seconds that one round of a contest takes.
double ApplicationExecutor::roundCost() const {
  return 2 * (BurstMs + 2 * Live.BestMs) / 1000;
}

void ApplicationExecutor::experiment(
    const std::function<void(const Call &)> &Work) {
  App.spend(roundCost(), [&] { return App.inCall(Work); });
}

Measurement ApplicationExecutor::select(const ProblemSetup &) {
  const Launch &L = Job.Kernels->Launches[0];
  const LaunchShape &Shape = Live.Default.Shape;
  std::vector<Bytes> Inputs, Outputs;
  double DefaultMs = 0;
  experiment([&](const Call &Made) {
    Inputs = readArguments(Device, *Job.Kernels, Shape, Made);
    Outputs = Copies.outputs(Live.Default, Made);
    DefaultMs = Copies.time(Live.Default, Made);
  });
  VacuityCheck Check(L);
  for (std::size_t I = 0; I < Outputs.size(); ++I)
    if (const ArgumentShape &A = Shape.Arguments[I]; !Outputs[I].empty())
      Check.add(I, *A.Spec, *A.Type,
                Inputs[I].empty() ? poisoned(A) : Inputs[I], Outputs[I],
                toleranceOf(L, merged(Live.Default.Values, Constants)));
  const Measurement Result{.Vacuous = Check.verdict(L.Kernel)};
  if (Result.Vacuous.empty())
    Sandbox.start(Shape, Inputs, Live.Aliases, DefaultMs);
  return Result;
}

std::optional<Completion> ApplicationExecutor::poll() {
  const std::optional<Config> Values = std::exchange(Submitted, std::nullopt);
  if (!Values)
    return std::nullopt;
  return runAlone(*Values, Request::Timer::Estimate);
}

Completion ApplicationExecutor::runAlone(const Config &Values,
                                         Request::Timer Time) {
  Completion Done{Values};
  if (Time == Request::Timer::None) {
    Done.Result = Sandbox.verify(Values).Result;
    if (!Done.Result.ok() && Values == Live.Best.Values)
      App.promote(Live.Best = Live.Default);
  } else if (Values == Live.Best.Values || Values == Live.Default.Values) {
    setTime(Done.Result, timeLive(Values));
  } else {
    Done.Result = tryCandidate(Values);
  }
  return Done;
}

/// Times the best or the default, which the application has loaded.
double ApplicationExecutor::timeLive(const Config &Values) {
  if (Values != Live.Best.Values)
    return contest(Live.Default);
  experiment([&](const Call &Made) {
    Live.BestMs = sampleBurst([&] { return Copies.time(Live.Best, Made); });
  });
  return Live.BestMs;
}

Measurement ApplicationExecutor::tryCandidate(const Config &Values) {
  Measurement Result;
  try {
    Variant Rival = Binder.variant(Values, Job.Problems[0]);
    const SandboxVerifier::Outcome Verified = Sandbox.verify(Values);
    Result = Verified.Result;
    if (!Result.ok())
      return Result;
    double Ms = Result.TimeMs.Median;
    Result.Rough = Ms > HopelessFactor * Live.BestMs + HopelessMs;
    if (!Result.Rough) {
      const Launch &L = Job.Kernels->Launches[0];
      App.spend(0, [&] {
        const Stopwatch Clock;
        Rival.Code =
            Device.load(compileJob(*Job.Kernels, L, L.Entry, L.Code, Values),
                        Verified.Binary);
        return Clock.seconds();
      });
      Ms = contest(Rival);
    }
    setTime(Result, Ms);
  } catch (const VariantFailure &Failure) {
    Result.Outcome = Failure.Outcome;
    Result.Message = Failure.what();
  }
  return Result;
}

/// Returns Rival's time, and promotes it if it is faster and right.
double ApplicationExecutor::contest(const Variant &Rival) {
  std::vector<Finalist> Field(2);
  const std::array Sides{&std::as_const(Live.Best), &Rival};
  bool Won = false;
  for (std::size_t Round = 0, Losses = 0;
       Round < MostRounds && Losses < MostLosses && !Won; ++Round) {
    experiment([&](const Call &Made) {
      if (Round == 0)
        Copies.time(Rival, Made);
      for (const std::size_t I : {Round % 2, 1 - Round % 2})
        Field[I].TimesMs.push_back(
            sampleBurst([&] { return Copies.time(*Sides[I], Made); }));
    });
    const double Theirs = Field[1].TimesMs.back(),
                 Ours = Field[0].TimesMs.back();
    Losses +=
        Round == 0 && Theirs > ClearLoss * Ours ? MostLosses : Theirs >= Ours;
    Won = decide(Field).Winner == 1;
  }
  // A ratio holds while the clock, the load and the data drift.
  const double Ms = Live.BestMs / speedUp(Field, 1).Median;
  if (!Won)
    return std::max(Ms, Live.BestMs);
  checkOnLiveData(Rival);
  App.promote(Live.Best = Rival);
  return Live.BestMs = Ms;
}

void ApplicationExecutor::checkOnLiveData(const Variant &Rival) {
  std::vector<Bytes> Expected, Actual;
  experiment([&](const Call &Made) {
    Expected = Copies.outputs(Live.Default, Made);
    Actual = Copies.outputs(Rival, Made);
  });
  const Tolerance Allowed =
      toleranceOf(Job.Kernels->Launches[0], merged(Rival.Values, Constants));
  for (std::size_t I = 0; I < Expected.size(); ++I)
    if (const ArgumentShape &A = Live.Default.Shape.Arguments[I];
        !Expected[I].empty())
      if (const std::string Mismatch = findMismatch(
              A.Spec->Name, *A.Type, Expected[I], Actual[I], Allowed);
          !Mismatch.empty())
        throw VariantFailure(Status::Wrong, Mismatch);
}

} // namespace pragmatune
