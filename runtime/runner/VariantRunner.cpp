#include "runtime/runner/VariantRunner.h"

#include "runtime/backend/Architectures.h"
#include "runtime/measure/Compare.h"
#include "runtime/measure/Sampling.h"

#include "runtime/plan/Variant.h"
#include "runtime/runner/Keep.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <thread>
#include <utility>

namespace pragmatune {

namespace {

/// What the host may add to a launch, by loading a module or flushing a cache.
constexpr double LaunchSlackSeconds = 0.5;
/// A throttled device gets so many pauses to recover; after that, slow is its
/// normal speed.
constexpr int MostCoolDowns = 3;
constexpr std::chrono::milliseconds CoolDown(200);

const Backend &backendOf(std::string_view DeviceId) {
  const auto Found = std::ranges::find(
      backends(), DeviceId.substr(0, DeviceId.find(':')), &Backend::Name);
  if (Found == backends().end())
    fail("there is no back end for '{}'", DeviceId);
  return *Found;
}

/// Gives what Work does. An Error there means that this variant cannot be
/// launched.
template <typename Function> auto forLaunch(Function Work) {
  try {
    return Work();
  } catch (const VariantFailure &) {
    throw;
  } catch (const Error &Failure) {
    throw VariantFailure(Status::LaunchFailed, Failure.what());
  }
}

/// The most that any of the kernels uses.
void addUsage(Resources &Total, const Resources &More) {
  for (const auto Member :
       {&Resources::Registers, &Resources::SharedBytes, &Resources::SpillBytes})
    Total.*Member = std::max(Total.*Member, More.*Member);
}

std::string identityOf(const KernelCache::Compiled &Binary,
                       const LaunchShape &Shape) {
  std::string Text = fmt::format(
      "{} {} {} {}", Binary.Binary.empty() ? Binary.Key : digest(Binary.Binary),
      fmt::join(Shape.Threads.Grid, ","), fmt::join(Shape.Threads.Block, ","),
      Shape.Threads.DynamicShared);
  for (const ArgumentShape &A : Shape.Arguments)
    Text +=
        fmt::format(" {}[{}]{}", A.Type->Name, A.Count, toString(A.FillNames));
  return Text;
}

} // namespace

Reply VariantRunner::handle(const Request &Job) {
  Reply Out;
  TimeoutSeconds = Out.Result.TimeoutSeconds = Job.TimeoutSeconds;
  Damaged = false;
  Warnings.clear();
  try {
    Guard.enter(Stage::Prepare);
    if (Job.Work)
      assign(*Job.Work);
    if (Job.What == Request::Kind::Enumerate) {
      Out.Devices = backendOf(Job.Subject).Enumerate();
    } else if (Job.What == Request::Kind::Answer) {
      // The host must not make buffers that the device cannot hold.
      for (std::size_t I = 0; I < Workloads.size(); ++I)
        forLaunch([&] {
          Workloads[I].prepare(shapeOf(Work.Kernels.Launches[I], Job.Values,
                                       Job.Values, Constants));
        });
      Out.Warnings = Truth->writeShared();
      std::ranges::move(Warnings, std::back_inserter(Out.Warnings));
    } else {
      tryVariant(Job, Out);
    }
  } catch (const VariantFailure &Failure) {
    Out.Result.Outcome = Failure.Outcome;
    Out.Result.Message = Failure.what();
    Out.Tainted = Damaged || Failure.Outcome == Status::Crashed;
  } catch (const std::bad_alloc &) {
    Out.Fatal =
        "the host is out of memory; choose a smaller problem, or fewer --jobs";
  } catch (const std::exception &Failure) {
    Out.Fatal = Failure.what();
  }
  Guard.rest();
  return Out;
}

void VariantRunner::assign(const Assignment &New) {
  Truth.reset();
  Workloads.clear();
  Stocks.clear();
  Restoring.clear();
  Work = New;
  Constants = merged(Work.Size, deviceBindings(&Work.Target));
  if (!Target) {
    DeviceOptions Options = Work.Options;
    Options.OnLateCompile = [this](bool Compiling) {
      Guard.enter(Compiling && Running == Stage::Run ? Stage::LateCompile
                                                     : Running,
                  Compiling ? Work.CompileSeconds
                            : TimeoutSeconds + LaunchSlackSeconds);
      Started = std::clock();
    };
    Target = backendOf(Work.Target.Id).Open(Work.Target, Options);
    Compiled.emplace(*Target, Guard);
  }
  std::set<std::string> Drivers = {""};
  for (const Launch &L : Work.Kernels.Launches) {
    if (Drivers.insert(L.DriverEntry).second)
      Stocks.try_emplace(Workloads.size());
    Workloads.emplace_back(*Target, Work.Target);
  }
  Truth.emplace(Work, Guard, std::bind_front(&VariantRunner::outputsOf, this));
}

VariantRunner::Variant VariantRunner::compile(std::size_t Index,
                                              const Config &Values,
                                              const SourceText &Entry,
                                              const Source &Code,
                                              const std::string &Binary) {
  const Launch &L = Work.Kernels.Launches[Index];
  const bool IsReference = &Code != &L.Code;
  Variant V{.Job = compileJob(Work.Kernels, L, Entry, Code, Values),
            .Data = &Workloads[Index],
            .Runs = IsReference ? Stage::Reference : Stage::Run};
  const auto Keep = [&](const std::string &Log) {
    if (!IsReference && Binary.empty())
      keepVariant(Work, L, Values, V.Job, Log);
  };
  Keep("");
  try {
    V.Binary = Compiled->get(Work, V.Job, Binary);
  } catch (const VariantFailure &Failure) {
    Keep(Failure.what());
    throw;
  }
  Keep(V.Binary.Code->log());
  V.Shape = forLaunch([&] {
    return shapeOf(L, Values, defaultConfig(Work.Kernels), Constants);
  });
  return V;
}

void VariantRunner::compileAhead(const Request &Job) {
  for (const Launch &L : Work.Kernels.Launches) {
    std::vector Jobs{compileJob(Work.Kernels, L, L.Entry, L.Code, Job.Values)};
    for (const Config &Values : Job.Ahead)
      Jobs.push_back(compileJob(Work.Kernels, L, L.Entry, L.Code, Values));
    Compiled->prepare(Work, Jobs);
  }
}

void VariantRunner::prepare(const Variant &V) {
  Guard.enter(Stage::Prepare);
  forLaunch([&] { V.Data->prepare(V.Shape); });
  V.Data->setSymbols(*V.Binary.Code, V.Job);
}

double VariantRunner::launch(const Variant &V, const Geometry &Threads,
                             std::span<const KernelArgument> Arguments) {
  Guard.enter(Running = V.Runs, TimeoutSeconds + LaunchSlackSeconds);
  Started = std::clock();
  Latest = V.Binary.Code->launch(Threads, Arguments);
  Busy = std::clock() - Started;
  // What a stray write has broken often shows only afterwards.
  Guard.enter(Running);
  checkTime(Latest.Milliseconds);
  return Latest.Milliseconds;
}

void VariantRunner::checkTime(double Milliseconds) const {
  if (Milliseconds > TimeoutSeconds * 1000)
    throw VariantFailure(
        Status::Timeout,
        fmt::format("a launch took more than {:g} s", TimeoutSeconds));
}

void VariantRunner::checkDamage(const std::string &Damage) {
  Damaged = !Damage.empty();
  if (Damaged)
    throw VariantFailure(Status::Wrong, Damage);
}

double VariantRunner::launchChecked(const Variant &V) {
  prepare(V);
  V.Data->restore(true);
  const double Milliseconds = launch(V, V.Shape.Threads, V.Data->arguments());
  checkDamage(V.Data->findDamage());
  return Milliseconds;
}

ReferenceOutputs::Outputs VariantRunner::outputsOf(std::size_t Index,
                                                   const Config &Values,
                                                   const SourceText &Entry,
                                                   const Source &Code) {
  if (!Work.Kernels.Launches[Index].DriverEntry.empty())
    return Stocks.contains(Index) ? drivenOutputs(Index, Values)
                                  : ReferenceOutputs::Outputs();
  const Variant V = compile(Index, Values, Entry, Code);
  // A plain reference kernel may be far slower than any variant.
  const double Given = std::exchange(TimeoutSeconds, V.Runs == Stage::Reference
                                                         ? Watchdog::LongSeconds
                                                         : TimeoutSeconds);
  launchChecked(V);
  TimeoutSeconds = Given;
  ReferenceOutputs::Outputs Result(V.Shape.Arguments.size());
  for (std::size_t I = 0; I < Result.size(); ++I)
    if (V.Shape.Arguments[I].isCompared()) {
      const std::span<const std::byte> Contents = V.Data->read(I);
      Result[I].assign(Contents.begin(), Contents.end());
    }
  return Result;
}

void VariantRunner::compare(std::size_t Index, const Config &Values,
                            const ArgumentShape &A,
                            std::span<const std::byte> Expected,
                            std::span<const std::byte> Actual) const {
  const Launch &L = Work.Kernels.Launches[Index];

  const std::string Mismatch =
      findMismatch(A.Spec->Name, *A.Type, Expected, Actual,
                   toleranceOf(L, merged(Values, Constants)));
  if (!Mismatch.empty())
    throw VariantFailure(Status::Wrong, Workloads.size() > 1
                                            ? L.Kernel + ": " + Mismatch
                                            : Mismatch);
}

double VariantRunner::verify(std::size_t Index, const Config &Values,
                             const Variant &V) {
  prepare(V);
  const auto Expected = Truth->expected(Index, Values, V.Shape);
  const double Milliseconds = launchChecked(V);
  for (std::size_t I = 0; I < Expected.size(); ++I)
    if (const ArgumentShape &A = V.Shape.Arguments[I]; A.isCompared())
      compare(Index, Values, A, Expected[I], V.Data->read(I));
  return Milliseconds;
}

double VariantRunner::runAgain(std::size_t Index, const Config &Values,
                               const std::vector<Variant> &Variants) {
  const Variant &V = Variants[Index];
  if (Work.Kernels.Launches[Index].DriverEntry.empty()) {
    V.Data->restore(false);
    return launch(V, V.Shape.Threads, V.Data->arguments());
  }
  double Total = 0;
  if (const auto Held = Stocks.find(Index); Held != Stocks.end()) {
    Held->second.restore();
    for (const Step &Next : Held->second.Scripts.at(Values))
      Total += play(Next, Variants);
  }
  return Total;
}

void VariantRunner::time(const Request &Job,
                         const std::vector<Variant> &Variants,
                         std::optional<double> FirstMs, Measurement &Result) {
  int CoolDowns = 0;
  const auto RunOnce = [&] {
    double Total = 0;
    for (std::size_t I = 0; I < Variants.size(); ++I) {
      double Milliseconds = runAgain(I, Job.Values, Variants);
      while (Latest.Throttled && CoolDowns++ < MostCoolDowns) {
        std::this_thread::sleep_for(CoolDown);
        Milliseconds = runAgain(I, Job.Values, Variants);
      }
      Total += Milliseconds;
    }
    return Total;
  };
  for (const auto &[First, Held] : Stocks)
    if (!Held.Scripts.contains(Job.Values))
      drive(First, Job.Values, Variants, [](const DriverRun::Output &) {});
  for (const Variant &V : Variants)
    prepare(V);
  // The notice of a new stage wakes the tuner, which should be over before a
  // launch starts.
  Guard.enter(Stage::Run);
  if (Job.Time == Request::Timer::Burst) {
    Result.TimeMs.Median = sampleBurst(RunOnce);
  } else {
    const Timing Taken = sampleTime(
        RunOnce,
        {Job.RivalMs, Latest.Throttled ? std::nullopt : FirstMs, Work.Precise});
    Result.TimeMs = Taken.TimeMs;
    Result.Samples = Taken.Samples;
    Result.Rough = Taken.Rough;
  }
  Result.ClockMhz = Latest.ClockMhz;
  if (Work.MeasuresEnergy)
    Result.EnergyJ = energyOf(Job.Values, Variants, Result.TimeMs.Median);
}

void VariantRunner::tryVariant(const Request &Job, Reply &Out) {
  Measurement &Result = Out.Result;
  Stopwatch Clock;
  double *Spent = &Result.CompileSeconds;
  // A stage that fails has cost time too.
  const std::shared_ptr<void> Charge(nullptr,
                                     [&](void *) { *Spent = Clock.lap(); });

  if (Job.Standalone)
    Compiled->forgetJoined();
  else if (!Job.Ahead.empty())
    compileAhead(Job);
  std::vector<Variant> Variants;
  for (const Launch &L : Work.Kernels.Launches) {
    const std::size_t I = Variants.size();
    const Variant &V = Variants.emplace_back(
        compile(I, Job.Values, L.Entry, L.Code,
                I < Job.Binaries.size() ? Job.Binaries[I] : ""));
    const Resources Usage = V.Binary.Code->resources();
    addUsage(Result.Usage, Usage);
    if (const std::string Why =
            whyCannotLaunch(Work.Target, Usage, V.Shape.Threads);
        !Why.empty())
      throw VariantFailure(Status::LaunchFailed, Why);
    if (Job.Time == Request::Timer::None)
      Out.Identity = digest(
          Out.Identity + identityOf(V.Binary, V.Shape) +
          (L.DriverEntry.empty() ? "" : toString(Job.Values)) +
          (L.Answer.OnHost ? instantiate(L.Answer.Code.Text,
                                         Work.Kernels.Parameters, Job.Values)
                           : ""));
    if (!Job.Verify && Job.Time == Request::Timer::None)
      Out.Binaries.push_back(V.Binary.Binary);
  }

  // Linux may leave a driver's threads on one core, which multiplies a time.
  // They are free to move while other workers need cores too.
  if (!Work.Target.IsCpu || Job.Time == Request::Timer::None)
    Pinned.reset();
  else if (!Pinned)
    Pinned.emplace();

  *std::exchange(Spent, &Result.VerifySeconds) = Clock.lap();
  std::optional<double> FirstMs;
  for (std::size_t I = 0; Job.Verify && I < Variants.size(); ++I) {
    const bool Driven = !Work.Kernels.Launches[I].DriverEntry.empty();
    if (Driven && !Stocks.contains(I))
      continue;
    FirstMs =
        FirstMs.value_or(0) + (Driven ? verifyDriven(I, Job.Values, Variants)
                                      : verify(I, Job.Values, Variants[I]));
    Out.BusyMs += 1e3 * Busy / CLOCKS_PER_SEC / Work.Target.ComputeUnits;
  }

  *std::exchange(Spent, &Result.RunSeconds) = Clock.lap();
  if (Job.Time != Request::Timer::None)
    time(Job, Variants, FirstMs, Result);
  else
    Result.TimeMs.Median = FirstMs.value_or(0);
}

} // namespace pragmatune
