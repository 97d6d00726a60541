#include "runtime/runner/DeviceSession.h"

#include "runtime/backend/Architectures.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/Keep.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <utility>

namespace pragmatune {
namespace {

/// What the host may add to a launch, by loading a module or flushing a cache.
constexpr double LaunchSlackSeconds = 0.5;

/// Keeps the most that any of the kernels uses.
void addUsage(Resources &Total, const Resources &More) {
  for (const auto Member :
       {&Resources::Registers, &Resources::SharedBytes, &Resources::SpillBytes})
    Total.*Member = std::max(Total.*Member, More.*Member);
}

/// Returns the same text for variants that run the same code in the same way.
std::string identityOf(const CompiledVariant &V) {
  const Geometry &Threads = V.Shape.Threads;
  std::string Text = fmt::format(
      "{} {} {} {}",
      V.Binary.Saved.empty() ? V.Binary.Key : digest(V.Binary.Saved),
      fmt::join(Threads.Grid, ","), fmt::join(Threads.Block, ","),
      Threads.DynamicShared);
  for (const ArgumentShape &A : V.Shape.Arguments)
    Text +=
        fmt::format(" {}[{}]{}", A.Type->Name, A.Count, toString(A.FillNames));
  return Text;
}

} // namespace

DeviceSession::DeviceSession(Assignment First, Watchdog &Guard) : Guard(Guard) {
  assign(std::move(First));
  DeviceOptions Options = Work.Options;
  Options.OnLateCompile = [this](bool Compiling) {
    this->Guard.enter(Compiling && Running == Stage::Run ? Stage::LateCompile
                                                         : Running,
                      Compiling ? Work.CompileSeconds : launchLimit());
    Started = std::clock();
  };
  Target = backendOf(Work.Target.Id).Open(Work.Target, Options);
  Kernels.emplace(*Target, Guard);
}

void DeviceSession::assign(Assignment New) {
  Work = std::move(New);
  Defaults = defaultConfig(Work.Kernels);
  Constants = merged(Work.Size, deviceBindings(&Work.Target));
}

void DeviceSession::startRequest(double Seconds) {
  TimeoutSeconds = Seconds;
  Damaged = false;
  Notes = {};
}

Bindings DeviceSession::bindings(const Config &Values) const {
  return merged(Values, Constants);
}

LaunchShape DeviceSession::shapeFor(const Launch &L,
                                    const Config &Values) const {
  return orLaunchFailure(
      [&] { return shapeOf(L, Values, Defaults, Constants); });
}

/// Throws Error unless the default configuration compiles, past all caches.
void DeviceSession::requireCompiler(const Launch &L) try {
  Guard.enter(Stage::Compile, Work.CompileSeconds);
  Target->compile(compileJob(Work.Kernels, L, L.Entry, L.Code, Defaults));
} catch (const VariantFailure &Failure) {
  // Under `check --arch` nothing has shown that the default ever compiled.
  if (!Work.AnswerPath.empty())
    fail("the compiler has stopped working, and fails on the default "
         "configuration too: {}",
         Failure.what());
}

CompiledVariant DeviceSession::compile(const Launch &L, const Config &Values,
                                       Stage RunsAs,
                                       const std::string &Binary) {
  const bool IsReference = RunsAs == Stage::Reference;
  CompiledVariant V{
      .Job = compileJob(Work.Kernels, L, IsReference ? L.Answer.Entry : L.Entry,
                        IsReference ? L.Answer.Code : L.Code, Values),
      .RunsAs = RunsAs};
  const auto Keep = [&](const std::string &Log) {
    if (!IsReference && Binary.empty())
      keepVariant(Work, L, Values, V.Job, Log);
  };
  // The source is kept first, since the compiler may crash.
  Keep("");
  try {
    V.Binary = Kernels->get(Work, V.Job, Binary);
  } catch (const VariantFailure &Failure) {
    Keep(Failure.what());
    // A compiler that fails without naming the source may fail on anything.
    const std::string Name = std::filesystem::path(L.Code.Name).filename();
    if (Values != Defaults && !IsReference &&
        std::string_view(Failure.what()).find(Name) == std::string_view::npos)
      requireCompiler(L);
    throw;
  }
  Keep(V.Binary.Code->log());
  V.Shape = shapeFor(L, Values);
  return V;
}

CompiledVariant DeviceSession::build(const Launch &L, const Request &Job,
                                     Reply &Out) {
  const std::size_t Index = &L - Work.Kernels.Launches.data();
  CompiledVariant V =
      compile(L, Job.Values, Stage::Run,
              Index < Job.Binaries.size() ? Job.Binaries[Index] : "");
  const Resources Usage = V.Binary.Code->resources();
  addUsage(Out.Result.Usage, Usage);
  if (const std::string Why =
          whyCannotLaunch(Work.Target, Usage, V.Shape.Threads);
      !Why.empty())
    throw VariantFailure(Status::LaunchFailed, Why);
  if (Job.Time != Request::Timer::None)
    return V;

  Out.Identity =
      digest(Out.Identity + identityOf(V) +
             (L.DriverEntry.empty() ? "" : toString(Job.Values)) +
             (L.Answer.OnHost ? instantiate(L.Answer.Code.Text,
                                            Work.Kernels.Parameters, Job.Values)
                              : ""));
  if (!Job.Verify) {
    Out.Binaries.resize(Work.Kernels.Launches.size());
    Out.Binaries[Index] = V.Binary.Saved;
  }
  return V;
}

double DeviceSession::launchLimit() const {
  // A plain reference kernel may be far slower than any variant.
  return Running == Stage::Reference ? Watchdog::LongSeconds
                                     : TimeoutSeconds + LaunchSlackSeconds;
}

double DeviceSession::launch(const CompiledVariant &V, const Geometry &Threads,
                             std::span<const KernelArgument> Arguments) {
  Running = V.RunsAs;
  Guard.enter(Running, launchLimit());
  Started = std::clock();
  LaunchTime Taken = V.Binary.Code->launch(Threads, Arguments);
  Notes.ProcessorMs += 1e3 * (std::clock() - Started) / CLOCKS_PER_SEC;
  Notes.ClockMhz = Taken.ClockMhz;
  Notes.Throttled |= Taken.Throttled;
  // A device's clock goes on while the job is suspended.
  if (const std::optional<double> Awake = Guard.secondsAwakeIfSuspended()) {
    Notes.Suspended = true;
    Taken.Milliseconds =
        std::min(Taken.Milliseconds, 1e3 * std::min(*Awake, TimeoutSeconds));
  }
  // What a stray write has broken often shows only afterwards.
  Guard.enter(Running);
  if (Running == Stage::Run)
    checkTime(Taken.Milliseconds);
  return Taken.Milliseconds;
}

LaunchNotes DeviceSession::takeNotes() { return std::exchange(Notes, {}); }

void DeviceSession::checkTime(double Milliseconds) const {
  if (Milliseconds > TimeoutSeconds * 1000)
    throw VariantFailure(
        Status::Timeout,
        fmt::format("a launch took more than {:g} s", TimeoutSeconds));
}

void DeviceSession::checkDamage(const std::string &Damage) {
  if (Damage.empty())
    return;
  Damaged = true;
  throw VariantFailure(Status::Wrong, Damage);
}

} // namespace pragmatune
