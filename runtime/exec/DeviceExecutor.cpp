#include "runtime/exec/DeviceExecutor.h"

#include "runtime/exec/WorkerProcess.h"
#include "runtime/measure/Sampling.h"
#include "runtime/measure/Statistics.h"
#include "runtime/plan/Variant.h"
#include "runtime/support/StatusLine.h"

#include <algorithm>
#include <unistd.h>
#include <utility>

namespace pragmatune {
namespace {

/// Without `--timeout`, the default configuration gets FirstTimeout seconds.
/// The others get TimeoutFactor times its time, and at least LeastTimeout.
constexpr double FirstTimeout = 60, LeastTimeout = 10, TimeoutFactor = 20;
/// On the CPU, a slow variant in the parallel stage holds up the others. After
/// this many seconds, and that multiple too, it moves to the exclusive stage.
constexpr double ParallelTimeout = 2;
/// A launch this long is better verified alone, where it also counts as a
/// sample.
constexpr double LongLaunchMs = 500;
/// A larger program would save little more, and hold up its first variant.
constexpr std::size_t MostBatched = 16;
/// After so many failures in a row the device is tested, even if more work
/// waits.
constexpr std::size_t MostSuspects = 8;

Measurement failureOf(const SetupError &Failure) {
  return {.Outcome = Status::LaunchFailed, .Message = Failure.what()};
}

/// Returns the name under which a worker opens one of this process's files.
std::string pathOf(const Descriptor &File) {
  return fmt::format("/proc/{}/fd/{}", getpid(), File.get());
}

bool usesDefaultAsReference(const Assignment &Work) {
  return std::ranges::any_of(Work.Kernels.Launches, [](const Launch &L) {
    return L.Answer.Entry.empty();
  });
}

} // namespace

DeviceExecutor::DeviceExecutor(const DeviceSlot &Slot, Depth Goal,
                               WorkerPool Workers)
    : Inputs(createMemoryFile()), Workers(std::move(Workers)),
      Jobs(Slot.jobs()), Goal(Goal), IsCpu(Slot.Target.IsCpu),
      PrintsWarnings(Slot.PrintsWarnings), RunsProgram(Slot.RunsProgram),
      Symmetric(Slot.Target.IsCpu || RunsProgram || Goal == Depth::Compile ||
                (Goal == Depth::Verify && Jobs == 1)),
      Batches(Slot.Target.IsCpu && !RunsProgram && Goal == Depth::Time &&
              std::ranges::count(Slot.Target.Languages, Language::OpenCL) > 0) {
}

Measurement DeviceExecutor::select(const ProblemSetup &Setup) {
  cancel();
  Defaults = defaultConfig(Setup.Work.Kernels);
  Timeout = Setup.Timeout;
  Adaptive = Setup.Adaptive;
  Tentative = Setup.Use == Purpose::Tentative;
  AsShipped = Setup.Work.AsShipped;
  Timed.clear();
  Assignment Work = Setup.Work;
  if (RunsProgram)
    Work.CopiesFolder = (Copies ? *Copies : Copies.emplace()).path();
  if (Goal == Depth::Compile) {
    Workers.assign(std::move(Work));
    return {};
  }

  // Compilers round differently, and a default has to agree with itself.
  const std::pair Key(Work.Size, AsShipped && usesDefaultAsReference(Work));
  const auto Known = References.find(Key);
  Descriptor NewFile =
      Known == References.end() ? createMemoryFile() : Descriptor();
  Work.AnswerPath =
      pathOf(Known == References.end() ? NewFile : Known->second.File);
  Work.InputsPath = pathOf(Inputs);
  Workers.assign(std::move(Work));
  if (Known == References.end()) {
    // A stored time of the default may come from a faster device.
    Times = Tentative ? Setup.Times : KnownTimes();
    const Measurement Outcome = computeReference();
    if (!Outcome.ok())
      return Outcome;
    References[Key] = {std::move(NewFile), Outcome};
  }
  Times = Setup.Times;
  precompile(Setup.Upcoming, Key.first);
  return References.at(Key).Outcome;
}

/// Has worker 0 write the reference outputs, while worker 1 compiles the
/// default configuration.
Measurement DeviceExecutor::computeReference() try {
  Workers.start(0, {.What = Request::Kind::Answer,
                    .Values = Defaults,
                    .TimeoutSeconds = timeoutSeconds()});
  if (!Tentative && !RunsProgram && (Jobs > 1 || !Symmetric))
    Workers.start(1, {.Values = Defaults});
  std::optional<Reply> Computed;
  while (!Workers.isIdle()) {
    std::optional<WorkerPool::Finished> Event = Workers.poll();
    if (!Event || Event->Index != 0 || Computed)
      continue;
    // A compiler's first job is its slowest, so both get that over together.
    if (Symmetric && Event->Answer.Result.ok() && !Workers.isIdle())
      Workers.start(0, {.Values = Defaults});
    Computed = std::move(Event->Answer);
  }
  if (PrintsWarnings && !Tentative)
    for (const std::string &Warning : Computed->Warnings)
      printAboveStatus(fmt::format("warning: {}\n", Warning));
  return Computed->Result;
} catch (const SetupError &Failure) {
  if (!Tentative)
    throw;
  return failureOf(Failure);
}

/// runAlone needs each variant in a program of its own. If the search compiled
/// them in batches or with another compiler, all workers now fill the cache for
/// worker 0.
void DeviceExecutor::precompile(std::vector<Config> Upcoming,
                                const Problem &Size) {
  if ((!HasBatched && !AsShipped) || Tentative)
    return;
  std::erase_if(Upcoming, [&](const Config &Values) {
    return !Precompiled.emplace(Values, Size, AsShipped).second;
  });
  for (auto Next = Upcoming.begin();
       Next != Upcoming.end() || !Workers.isIdle(); Workers.poll())
    for (std::size_t I = 0; I < Jobs && Next != Upcoming.end(); ++I)
      if (!Workers.isBusy(I))
        Workers.start(I, {.Values = *Next++,
                          .Standalone = true,
                          .Verify = HasBatched,
                          .TimeoutSeconds = parallelTimeoutSeconds()});
  // Only worker 0 goes on, and a checker for races needs the others' memory.
  for (std::size_t I = 1; I < Jobs && HasBatched; ++I)
    Workers.releaseBuffers(I);
}

void DeviceExecutor::cancel() {
  Workers.cancel();
  Queued.clear();
  Ready.clear();
  Running.clear();
  Suspects.clear();
  Finished.clear();
  TimingPhase = Probing = false;
}

void DeviceExecutor::warnOnce(const Reply &Answer) {
  for (const std::string &Warning : Answer.Warnings)
    if (Warned.insert(Warning).second)
      printAboveStatus(fmt::format("warning: {}\n", Warning));
}

double DeviceExecutor::timeoutSeconds() const {
  // A program's cost need not be its wall time, which its worker knows.
  if (RunsProgram)
    return Timeout.value_or(0);
  return Timeout.value_or(
      Times.DefaultMs
          ? std::max(LeastTimeout, TimeoutFactor * *Times.DefaultMs / 1000)
          : FirstTimeout);
}

double DeviceExecutor::parallelTimeoutSeconds() const {
  const double Limit = std::max(
      ParallelTimeout, TimeoutFactor * Times.DefaultMs.value_or(0) / 1000);
  return Jobs == 1 ? timeoutSeconds() : std::min(timeoutSeconds(), Limit);
}

Completion DeviceExecutor::runAlone(const Config &Values,
                                    Request::Timer Time) try {
  const Reply Answer = Workers.ask(0, {.Values = Values,
                                       .Standalone = true,
                                       .Verify = Time != Request::Timer::Burst,
                                       .Time = Time,
                                       .TimeoutSeconds = timeoutSeconds()});
  warnOnce(Answer);
  return {Values, Answer.Result};
} catch (const SetupError &Failure) {
  if (!Tentative)
    throw;
  return {.Values = Values, .Result = failureOf(Failure), .Inconclusive = true};
}

std::size_t DeviceExecutor::capacity() const {
  if (!Symmetric)
    return Adaptive ? Jobs + 1 : 2 * Jobs + 1;
  // Workers idle at the end of a phase, so longer phases waste less.
  return Jobs == 1 || RunsProgram ? Jobs : Jobs * (Adaptive ? 2 : 16);
}

void DeviceExecutor::submit(const Config &Values) {
  Queued.push_back({Values});
}

std::optional<Completion> DeviceExecutor::poll() {
  if (Finished.empty() && !skipTiming()) {
    dispatch();
    if (std::optional<WorkerPool::Finished> Event = Workers.poll())
      advance(Event->Index, std::move(Event->Answer));
  }
  if (Finished.empty())
    return std::nullopt;
  Completion First = std::move(Finished.front());
  Finished.pop_front();
  return First;
}

/// Gives work to the workers that may have some now.
void DeviceExecutor::dispatch() {
  if (needsHealthProbe()) {
    Probing = true;
    Workers.start(0, {.Values = Defaults,
                      .Verify = true,
                      .TimeoutSeconds = timeoutSeconds()});
  }
  if (Symmetric && Workers.isIdle())
    TimingPhase =
        !Ready.empty() && (TimingPhase || Queued.empty() || RunsProgram);
  if (!Ready.empty() &&
      (Symmetric ? TimingPhase && Workers.isIdle() : !Workers.isBusy(0))) {
    startExclusive(std::move(Ready.front()));
    Ready.pop_front();
  }
  const std::size_t First = Symmetric ? 0 : 1;
  for (std::size_t I = First;
       I < First + Jobs && !TimingPhase && !Queued.empty(); ++I)
    if (!Workers.isBusy(I) &&
        (!RunsProgram || std::ranges::count(Ready, I, &Item::Worker) == 0))
      startParallel(I);
}

/// Gives Worker its share of the queue: from the front of what is free, or else
/// from the end of what the others have reserved.
void DeviceExecutor::reserve(std::size_t Worker) {
  const auto Free = std::ranges::find(Queued, false, &Item::Reserved);
  const std::size_t Count =
      Free == Queued.end() ? Queued.size() : Queued.end() - Free;
  const std::size_t Share =
      std::min((Count + Jobs - 1) / Jobs, Batches ? MostBatched : 1);
  const auto First = Free == Queued.end() ? Free - Share : Free;
  for (Item &Mine : std::ranges::subrange(First, First + Share)) {
    Mine.Worker = Worker;
    Mine.Reserved = true;
  }
}

bool DeviceExecutor::verifiesInParallel() const {
  // PoCL does much of its compiling in the first launch.
  return Symmetric && !RunsProgram && Goal != Depth::Compile &&
         (Goal == Depth::Verify || Times.DefaultMs.value_or(0) < LongLaunchMs);
}

void DeviceExecutor::startParallel(std::size_t Worker) {
  const auto IsMine = [&](const Item &I) {
    return I.Reserved && I.Worker == Worker;
  };
  if (std::ranges::none_of(Queued, IsMine))
    reserve(Worker);
  const auto Found = std::ranges::find_if(Queued, IsMine);
  Item &Next = Running[Worker] = std::move(*Found);
  Queued.erase(Found);
  Request Job{.Values = Next.Values,
              .Verify = verifiesInParallel(),
              .TimeoutSeconds = parallelTimeoutSeconds()};
  for (const Item &Later : Queued)
    if (Batches && IsMine(Later))
      Job.Ahead.push_back(Later.Values);
  Next.Worker = Symmetric ? Worker : 0;
  Next.Verified = Job.Verify;
  Next.Batched = !Job.Ahead.empty();
  HasBatched |= Next.Batched;
  Workers.start(Worker, std::move(Job));
}

void DeviceExecutor::startExclusive(Item Next) {
  Next.Exclusive = true;
  Workers.start(Next.Worker,
                {.Values = Next.Values,
                 .Binaries = Symmetric ? std::vector<std::string>()
                                       : std::move(Next.Compiled.Binaries),
                 .Verify = !Next.Verified,
                 .Time = Goal == Depth::Time ? Request::Timer::Estimate
                                             : Request::Timer::None,
                 .TimeoutSeconds = timeoutSeconds(),
                 .RivalMs = Times.BestMs});
  const std::size_t Worker = Next.Worker;
  Running[Worker] = std::move(Next);
}

/// Finishes the next item that is ready without timing it, if the same code has
/// been timed or its verification showed it to be far too slow.
bool DeviceExecutor::skipTiming() {
  if (Ready.empty())
    return false;
  const Reply &Compiled = Ready.front().Compiled;
  Measurement Result = Compiled.Result;
  if (const auto Same = Timed.find(Compiled.Identity); Same != Timed.end()) {
    Result = Same->second;
    Result.CompileSeconds = Compiled.Result.CompileSeconds;
    Result.VerifySeconds = Compiled.Result.VerifySeconds;
    Result.RunSeconds = 0;
  } else if (Ready.front().Verified &&
             isHopeless(Compiled.BusyMs, Times.BestMs)) {
    Result.TimeMs = estimateMedian({Compiled.BusyMs});
    Result.Samples = 1;
    Result.Rough = true;
  } else {
    return false;
  }
  Finished.push_back({std::move(Ready.front().Values), std::move(Result)});
  Ready.pop_front();
  return true;
}

/// Moves the item that Worker has replied about on to its next stage.
void DeviceExecutor::advance(std::size_t Worker, Reply Answer) {
  warnOnce(Answer);
  Measurement &Result = Answer.Result;
  if (Worker == 0 && std::exchange(Probing, false)) {
    if (!Result.ok())
      fail("the device has stopped working: after a run of failures, the "
           "default configuration fails too, since {}\nthe results so far are "
           "kept; reset the device, and run the same command to go on",
           Result.Message);
    return releaseSuspects();
  }
  Item Current = std::move(Running.extract(Worker).mapped());
  if (Current.Exclusive) {
    const Measurement &First = Current.Compiled.Result;
    Result.CompileSeconds += First.CompileSeconds;
    Result.VerifySeconds += First.VerifySeconds;
    // A worker that dies reports no resources.
    Result.Usage = First.ok() ? First.Usage : Result.Usage;
    return finish(Current, std::move(Result));
  }
  if (Result.Outcome == Status::CompileFailed && Current.Batched) {
    // Another variant of the batch may be to blame.
    Batches = false;
    return Queued.push_front(std::move(Current));
  }
  if (Result.Outcome == Status::Timeout && Jobs > 1)
    Current.Verified = false;
  else if (!Result.ok() || Goal == Depth::Compile ||
           (Goal == Depth::Verify && Current.Verified))
    return finish(Current, std::move(Result));
  Current.Compiled = std::move(Answer);
  // With the quickest timed first, the timing of the others can stop early.
  const auto Place = std::ranges::find_if(Ready, [&](const Item &Other) {
    return Other.Compiled.BusyMs > Current.Compiled.BusyMs;
  });
  Ready.insert(Place, std::move(Current));
}

void DeviceExecutor::finish(const Item &Last, Measurement Result) {
  if (Result.ok()) {
    if (!Last.Compiled.Identity.empty())
      Timed[Last.Compiled.Identity] = Result;
    releaseSuspects();
  }
  // A broken GPU fails every variant, which must not go on their record. On the
  // CPU a new worker is a new device, and without a default that has worked
  // there is nothing to test the device with. Compiling alone uses no device.
  if (!Result.ok() && Result.Outcome != Status::CompileFailed && !IsCpu &&
      Times.DefaultMs && Goal != Depth::Compile)
    Suspects.push_back({Last.Values, std::move(Result)});
  else
    Finished.push_back({Last.Values, std::move(Result)});
}

/// Returns whether the default configuration should run now, because no other
/// is about to show that the device works.
bool DeviceExecutor::needsHealthProbe() const {
  return !Suspects.empty() &&
         (RunsProgram ? Workers.isIdle() : !Workers.isBusy(0)) &&
         (Suspects.size() >= MostSuspects ||
          (Queued.empty() && Ready.empty() && Running.empty()));
}

void DeviceExecutor::releaseSuspects() {
  std::ranges::move(std::exchange(Suspects, {}), std::back_inserter(Finished));
}

} // namespace pragmatune
