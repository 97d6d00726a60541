#include "runtime/online/SandboxVerifier.h"

#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <algorithm>

namespace pragmatune {
namespace {

/// Until they are measured: the seconds of a compiler's first job or a GPU's
/// new context, and of compiling and running one candidate.
constexpr double StartSeconds = 1, CompileSeconds = 0.4, RunSeconds = 0.02;

/// A hanging candidate slows the application until it is killed, so it gets
/// less time than in `tune`.
constexpr double LeastTimeout = 1, TimeoutFactor = 20;

/// Where kernels run on the CPU, a compiler takes one core and holds up the
/// threads that wait for that core's share of a kernel.
double compileWeight(const DeviceInfo &Target) {
  const auto Cores = static_cast<double>(usableCores());
  return Target.IsCpu ? std::min(1.0, 2 / Cores) : Cores == 1;
}

} // namespace

SandboxVerifier::SandboxVerifier(const Task &T, ApplicationCalls &App)
    : Job(T), App(App), CompileWeight(compileWeight(T.Target)),
      // Much of a first launch on the CPU is compiling too, and a worker's
      // threads get no more than half of the cores from a busy application.
      RunWeight(T.Target.IsCpu ? std::max(CompileWeight, 0.5) : 1),
      Estimate(CompileWeight * CompileSeconds + RunWeight * RunSeconds),
      Exec(DeviceSlot{T.Target, 1}, Depth::Verify) {}

double SandboxVerifier::startingCost() const {
  return RunWeight * StartSeconds;
}

void SandboxVerifier::start(const LaunchShape &Shape,
                            const std::vector<Bytes> &Contents,
                            std::string_view Aliases, double DefaultMs) {
  const Problem &Size = Job.Problems[0];
  App.spend(startingCost(), [&] {
    const Stopwatch Clock;
    Assignment Work = Job.assignment(Size, {});
    Capture{{{Job.Kernels->Name, writeCapture(Inputs.path(), *Job.Kernels, Size,
                                              Shape, Contents, Aliases)}}}
        .applyTo(Work.Kernels);
    const Measurement Made = Exec.select(
        {.Work = std::move(Work),
         .Timeout = std::max(LeastTimeout, TimeoutFactor * DefaultMs / 1000),
         .Use = Purpose::Tentative});
    if (!Made.ok())
      fail("on a copy of its arguments, the default configuration gives {}: {}",
           toString(Made.Outcome), Made.Message);
    return RunWeight * Clock.seconds();
  });
}

SandboxVerifier::Outcome SandboxVerifier::verify(const Config &Values) {
  Outcome Made;
  App.spend(Estimate, [&] {
    Stopwatch Clock;
    const Reply Compiled = Exec.compileAlone(Values);
    double Cost = CompileWeight * Clock.lap();
    Made.Result = Compiled.Result;
    if (Made.Result.ok()) {
      const Completion Done = Exec.runAlone(Values, Request::Timer::None);
      if (Done.Inconclusive)
        throw Error(Done.Result.Message);
      Made = {Done.Result, Compiled.Binaries.at(0)};
      Made.Result.CompileSeconds += Compiled.Result.CompileSeconds;
      Cost += RunWeight * Clock.lap();
    }
    if (Made.Result.ok())
      Estimate += (Cost - Estimate) / 2;
    return Cost;
  });
  return Made;
}

} // namespace pragmatune
