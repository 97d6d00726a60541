#include "runtime/runner/DeviceSession.h"

#include "runtime/backend/Architectures.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/Keep.h"
#include "runtime/runner/SharedInputs.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <regex>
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

/// Returns the line at which a GPU compiler has warned of one, or else "". The
/// code may never run, and a GPU does not trap if it does.
std::string findDivisionByZero(const std::string &Log) {
  static const std::regex Warning(
      R"((.+?)[(:](\d+)\)?(:\d+)?: warning.*(by zero|"%" is zero).*)");
  for (const std::string &Line : split(Log, '\n'))
    if (std::smatch Found; Line.find("zero") != Line.npos &&
                           std::regex_match(Line, Found, Warning))
      return Found.format("$1:$2");
  return "";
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
        fmt::format(" {}[{}]{}{}", A.Type->Name, A.Count, toString(A.FillNames),
                    A.Spec->Computed.Entry.empty() ? "" : toString(V.Values));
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
  forgetAnswers();
  Work = std::move(New);
  Defaults = defaultConfig(Work.Kernels);
  Constants = merged(Work.Size, deviceBindings(&Work.Target));
}

void DeviceSession::startRequest(double Seconds, bool Verifies) {
  Verifying = Verifies;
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

BufferContents
DeviceSession::contentsOf(std::span<const ArgumentShape> Users) const {
  // What follows the tunables would fill the file, and is seldom needed twice.
  const bool IsUsual = std::ranges::all_of(Users, [&](const ArgumentShape &A) {
    return A.base() == shapeFor(*A.Spec, Defaults).base();
  });
  return findOrMakeContents(IsUsual ? Work.InputsPath : "", Users);
}

void DeviceSession::expectBuffers(double Bytes) {
  // Less than this reaches the host sooner than a few kernels start.
  constexpr double LeastBytes = 1 << 20;
  // The rest is left to the driver, and to other processes.
  constexpr double UsableShare = 0.75;
  const bool IsWorthwhile =
      Bytes >= LeastBytes && !Work.Target.IsCpu && !Work.Options.Sanitize;
  if (IsWorthwhile && !std::exchange(HasTriedChecker, true))
    try {
      Checker.emplace(*Target, Work.Target.Languages.at(0));
    } catch (const Error &) {
      Checker.reset();
    }
  ChecksOnDevice = IsWorthwhile && Checker;
  if (Checker)
    Checker->limitAnswers(UsableShare * Work.Target.MemoryBytes - Bytes);
}

void DeviceSession::forgetAnswers() {
  if (Checker)
    Checker->forgetAnswers();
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

void DeviceSession::testCompiler() try {
  const Launch &L = Work.Kernels.Launches.at(0);
  const bool IsOpenCL = L.Dialect == Language::OpenCL;
  Guard.enter(Stage::CompilerTest, Work.CompileSeconds);
  Target->compile({L.Dialect,
                   {"empty",
                    fmt::format("{} void pragmatune_empty() {{}}",
                                IsOpenCL ? "__kernel" : "__global__"),
                    L.Code.Flags},
                   IsOpenCL ? "pragmatune_empty" : "&pragmatune_empty"});
} catch (const VariantFailure &Failure) {
  fail("the compiler fails even on an empty kernel: {}", Failure.what());
}

CompiledVariant DeviceSession::compile(const Launch &L, const Config &Values,
                                       Stage RunsAs,
                                       const std::string &Binary) {
  const bool IsReference = RunsAs == Stage::Reference;
  CompiledVariant V{
      .Job = compileJob(Work.Kernels, L, IsReference ? L.Answer.Entry : L.Entry,
                        IsReference ? L.Answer.Code : L.Code, Values),
      .RunsAs = RunsAs,
      .Values = Values};
  V.Job.AsShipped = Work.AsShipped && !IsReference;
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
  if (const Reference &Own = L.Answer; IsReference && !Own.Block.empty())
    V.Shape.Threads = orLaunchFailure([&] {
      return geometryOf({.Block = Own.Block,
                         .Grid = Own.Grid,
                         .Threads = Own.Threads,
                         .DynamicShared = Own.DynamicShared},
                        bindings(Values));
    });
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
  if (Work.AnswerPath.empty())
    if (const std::string Line = findDivisionByZero(V.Binary.Code->log());
        !Line.empty())
      Out.Warnings.push_back(
          fmt::format("{}: division by zero, with {}", Line,
                      describe(Work.Kernels.Parameters, Job.Values)));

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
  return watch(V.RunsAs,
               [&] { return V.Binary.Code->launch(Threads, Arguments); });
}

double DeviceSession::launch(const LaunchBatch &Batch) {
  return watch(Stage::Run, [&] { return Target->timeBatch(Batch); });
}

double DeviceSession::watch(Stage RunsAs,
                            const std::function<LaunchTime()> &Launch) {
  Running = RunsAs;
  Target->checkLaunches(Verifying && RunsAs == Stage::Run ? Work.Options.Level
                                                          : Checks::None);
  Guard.enter(Running, launchLimit());
  Started = std::clock();
  LaunchTime Taken = Launch();
  Notes.ProcessorMs += 1e3 * (std::clock() - Started) / CLOCKS_PER_SEC;
  Notes.ClockMhz = Taken.ClockMhz;
  Notes.Doubt = std::max(Notes.Doubt, Taken.Doubt);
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
