#include "runtime/online/Proving.h"

#include "runtime/exec/WorkerProcess.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"

#include <unistd.h>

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

Proving::Proving(const Task &T, Calls &App)
    : Job(T), App(App), CompileWeight(compileWeight(T.Target)),
      // Much of a first launch on the CPU is compiling too, and a worker's
      // threads get no more than half of the cores from a busy application.
      RunWeight(T.Target.IsCpu ? std::max(CompileWeight, 0.5) : 1),
      Estimate(CompileWeight * CompileSeconds + RunWeight * RunSeconds) {}

double Proving::startingCost() const { return RunWeight * StartSeconds; }

Reply Proving::ask(Request Next) {
  Next.TimeoutSeconds = TimeoutSeconds;
  return Worker.ask(0, std::move(Next));
}

void Proving::start(const LaunchShape &Shape,
                    const std::vector<Bytes> &Contents, double DefaultMs) {
  const Problem &Size = Job.Problems[0];
  TimeoutSeconds = std::max(LeastTimeout, TimeoutFactor * DefaultMs / 1000);
  App.spend(startingCost(), [&] {
    const Stopwatch Clock;
    Assignment Work = Job.assignment(Size, {});
    Capture{{{Job.Kernels->Name, writeCapture(Inputs.path(), *Job.Kernels, Size,
                                              Shape, Contents)}}}
        .applyTo(Work.Kernels);
    Answer = createMemoryFile();
    Work.AnswerPath = fmt::format("/proc/{}/fd/{}", getpid(), Answer.get());
    Worker.assign(std::move(Work));
    const Measurement Made = ask({.What = Request::Kind::Answer,
                                  .Values = defaultConfig(*Job.Kernels)})
                                 .Result;
    if (!Made.ok())
      fail("on a copy of its arguments, the default configuration gives {}: {}",
           toString(Made.Outcome), Made.Message);
    return RunWeight * Clock.seconds();
  });
}

Proving::Proof Proving::prove(const Config &Values) {
  Proof Made;
  App.spend(Estimate, [&] {
    Stopwatch Clock;
    const Reply Compiled = ask({.Values = Values});
    double Cost = CompileWeight * Clock.lap();
    Made.Result = Compiled.Result;
    if (Made.Result.ok()) {
      Made = {ask({.Values = Values, .Verify = true}).Result,
              Compiled.Binaries.at(0)};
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
