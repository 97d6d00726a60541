#include "runtime/exec/Pipeline.h"

#include "runtime/measure/Sampling.h"
#include "runtime/measure/Statistics.h"
#include "runtime/plan/Variant.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// Without `--timeout`: the limit for the default configuration, and then the
/// least limit and the multiple of the default's time for the others.
constexpr double FirstTimeout = 60, LeastTimeout = 10, TimeoutFactor = 20;
/// On the CPU a variant that takes longer, and that multiple too, holds up the
/// others, and is run again alone.
constexpr double SharedTimeout = 2;
/// A launch this long is better verified alone, where it also counts as a
/// sample.
constexpr double LongLaunchMs = 500;
/// A larger program would save little more, and hold up its first variant.
constexpr std::size_t MostJoined = 16;
/// After so many failures in a row, the device itself is in doubt.
constexpr std::size_t SuspiciousRun = 8;

bool isSymmetric(const DeviceInfo &Target, Depth Goal, bool InProcess) {
  return Target.IsCpu || Goal == Depth::Compile || InProcess;
}

} // namespace

Pipeline::Pipeline(const DeviceInfo &Target, std::size_t Jobs, Depth Goal,
                   bool InProcess)
    : Workers(Jobs + !isSymmetric(Target, Goal, InProcess), InProcess),
      Jobs(Jobs), Goal(Goal), Symmetric(isSymmetric(Target, Goal, InProcess)),
      Joins(Target.IsCpu && Goal == Depth::Time &&
            std::ranges::count(Target.Languages, Language::OpenCL) > 0),
      Running(Workers.size()) {}

void Pipeline::assign(Assignment Work, std::optional<double> Limit) {
  abandon();
  Defaults = defaultConfig(Work.Kernels);
  Timeout = Limit;
  DefaultMs = RivalMs = std::nullopt;
  Twins.clear();
  Workers.assign(std::move(Work));
}

void Pipeline::abandon() {
  Workers.abandon();
  Queued.clear();
  Ready.clear();
  TimingPhase = false;
  FailuresInARow = 0;
}

double Pipeline::timeoutSeconds() const {
  return Timeout.value_or(
      DefaultMs ? std::max(LeastTimeout, TimeoutFactor * *DefaultMs / 1000)
                : FirstTimeout);
}

double Pipeline::sharedTimeout() const {
  const double Limit =
      std::max(SharedTimeout, TimeoutFactor * DefaultMs.value_or(0) / 1000);
  return Jobs == 1 ? timeoutSeconds() : std::min(timeoutSeconds(), Limit);
}

Reply Pipeline::await(std::size_t Seat) {
  Reply Wanted;
  while (!Workers.isIdle())
    if (std::optional<WorkerPool::Finished> Event = Workers.poll();
        Event && Event->Seat == Seat)
      Wanted = std::move(Event->Answer);
  return Wanted;
}

Reply Pipeline::makeAnswer() {
  Workers.start(0, {.What = Request::Kind::Answer,
                    .Values = Defaults,
                    .TimeoutSeconds = timeoutSeconds()});
  if (Workers.size() > 1)
    Workers.start(1, {.Values = Defaults});
  Reply Made;
  while (!Workers.isIdle()) {
    std::optional<WorkerPool::Finished> Event = Workers.poll();
    if (!Event || Event->Seat != 0)
      continue;
    // A compiler's first job is its slowest, so both get that over together.
    if (Symmetric && Event->Answer.Result.ok() && !Workers.isIdle())
      Workers.start(0, {.Values = Defaults});
    Made = std::move(Event->Answer);
    await(0);
  }
  return Made;
}

void Pipeline::warm(const std::vector<Config> &Coming) {
  if (!HasJoined)
    return;
  // The first worker then finds them in the driver's cache.
  for (auto Next = Coming.begin(); Next != Coming.end() || !Workers.isIdle();
       Workers.poll())
    for (std::size_t Seat = 0; Seat < Jobs && Next != Coming.end(); ++Seat)
      if (!Workers.isBusy(Seat))
        Workers.start(Seat, {.Values = *Next++,
                             .Standalone = true,
                             .Verify = true,
                             .TimeoutSeconds = sharedTimeout()});
}

Measurement Pipeline::runAlone(const Config &Values, Request::Timer Time) {
  Workers.start(0, {.Values = Values,
                    .Standalone = true,
                    .Verify = Time != Request::Timer::Burst,
                    .Time = Time,
                    .TimeoutSeconds = timeoutSeconds()});
  return await(0).Result;
}

std::size_t Pipeline::capacity(bool Adaptive) const {
  if (!Symmetric)
    return Adaptive ? Jobs + 1 : 2 * Jobs + 1;
  // Workers idle at the end of a phase, so longer phases waste less.
  return Jobs == 1 ? 1 : Jobs * (Adaptive ? 2 : 16);
}

void Pipeline::submit(const Config &Values) { Queued.push_back({Values}); }

bool Pipeline::verifiesInParallel() const {
  // PoCL does much of its compiling in the first launch.
  return Symmetric && Goal != Depth::Compile &&
         (Goal == Depth::Verify || DefaultMs.value_or(0) < LongLaunchMs);
}

void Pipeline::startAlone(Item Next) {
  Next.Alone = true;
  Workers.start(Next.Seat,
                {.Values = Next.Values,
                 .Binaries = Symmetric ? std::vector<std::string>()
                                       : std::move(Next.First.Binaries),
                 .Verify = !Next.Verified,
                 .Time = Goal == Depth::Time && !Next.Probe
                             ? Request::Timer::Estimate
                             : Request::Timer::None,
                 .TimeoutSeconds = timeoutSeconds(),
                 .RivalMs = RivalMs});
  Running[Next.Seat] = std::move(Next);
}

void Pipeline::dispatch() {
  if (Symmetric && Workers.isIdle())
    TimingPhase = !Ready.empty() && (TimingPhase || Queued.empty());
  if (!Ready.empty() &&
      (Symmetric ? TimingPhase && Workers.isIdle() : !Workers.isBusy(0))) {
    startAlone(std::move(Ready.front()));
    Ready.pop_front();
  }
  for (std::size_t Seat = !Symmetric;
       Seat < Workers.size() && !TimingPhase && !Queued.empty(); ++Seat)
    if (!Workers.isBusy(Seat))
      startShared(Seat);
}

/// Gives Seat its share of the queue: from the front of what is free, or else
/// from the end of what the others have.
void Pipeline::reserve(std::size_t Seat) {
  const auto Free = std::ranges::find(Queued, false, &Item::Reserved);
  const std::size_t Count =
      Free == Queued.end() ? Queued.size() : Queued.end() - Free;
  const std::size_t Share =
      std::min((Count + Jobs - 1) / Jobs, Joins ? MostJoined : 1);
  const auto First = Free == Queued.end() ? Free - Share : Free;
  for (Item &Mine : std::ranges::subrange(First, First + Share)) {
    Mine.Seat = Seat;
    Mine.Reserved = true;
  }
}

void Pipeline::startShared(std::size_t Seat) {
  const auto IsMine = [&](const Item &I) {
    return I.Reserved && I.Seat == Seat;
  };
  if (std::ranges::none_of(Queued, IsMine))
    reserve(Seat);
  const auto Found = std::ranges::find_if(Queued, IsMine);
  Item &Next = Running[Seat] = std::move(*Found);
  Queued.erase(Found);
  Request Job{.Values = Next.Values,
              .Verify = verifiesInParallel(),
              .TimeoutSeconds = sharedTimeout()};
  for (const Item &Later : Queued)
    if (Joins && IsMine(Later))
      Job.Ahead.push_back(Later.Values);
  Next.Seat = Symmetric ? Seat : 0;
  Next.Verified = Job.Verify;
  Next.Joined = !Job.Ahead.empty();
  HasJoined |= Next.Joined;
  Workers.start(Seat, std::move(Job));
}

/// The result of the next that is ready, if that is known without timing it.
std::optional<Pipeline::Done> Pipeline::skipTiming() {
  if (Ready.empty() || Ready.front().Probe)
    return std::nullopt;
  const Item &Next = Ready.front();
  Measurement Result = Next.First.Result;
  if (const auto Twin = Twins.find(Next.First.Identity); Twin != Twins.end()) {
    Result = Twin->second;
    Result.CompileSeconds = Next.First.Result.CompileSeconds;
    Result.VerifySeconds = Next.First.Result.VerifySeconds;
    Result.RunSeconds = 0;
  } else if (const double Ms = Next.First.BusyMs;
             Next.Verified && isHopeless(Ms, RivalMs)) {
    Result.TimeMs = estimateMedian({Ms});
    Result.Samples = 1;
    Result.Rough = true;
  } else {
    return std::nullopt;
  }
  Done Known{Next.Values, std::move(Result)};
  Ready.pop_front();
  return Known;
}

std::optional<Pipeline::Done> Pipeline::poll(int Wake) {
  if (std::optional<Done> Known = skipTiming())
    return Known;
  dispatch();
  std::optional<WorkerPool::Finished> Event = Workers.poll(Wake);
  return Event ? advance(Event->Seat, std::move(Event->Answer)) : std::nullopt;
}

std::optional<Pipeline::Done> Pipeline::advance(std::size_t Seat,
                                                Reply Answer) {
  Item Current = std::move(Running[Seat]);
  Measurement &Result = Answer.Result;
  if (Current.Probe) {
    if (!Result.ok())
      fail("the device has stopped working: after a run of failures, the "
           "default configuration fails too, since {}\nthe results so far are "
           "kept; reset the device, and run the same command to go on",
           Result.Message);
    return std::nullopt;
  }
  if (Current.Alone) {
    const Measurement &First = Current.First.Result;
    Result.CompileSeconds += First.CompileSeconds;
    Result.VerifySeconds += First.VerifySeconds;
    // A worker that dies reports none.
    Result.Usage = First.ok() ? First.Usage : Result.Usage;
    return finish(Current, std::move(Result));
  }
  if (Result.Outcome == Status::CompileFailed && Current.Joined) {
    Joins = false;
    Queued.push_front(std::move(Current));
    return std::nullopt;
  }
  if (Result.Outcome == Status::Timeout && Jobs > 1)
    Current.Verified = false;
  else if (!Result.ok() || Goal == Depth::Compile ||
           (Goal == Depth::Verify && Current.Verified))
    return finish(Current, std::move(Result));
  Current.First = std::move(Answer);
  // With the quickest timed first, the others have a rival to lose to.
  const auto Place = std::ranges::find_if(Ready, [&](const Item &Other) {
    return Other.First.BusyMs > Current.First.BusyMs;
  });
  Ready.insert(Place, std::move(Current));
  return std::nullopt;
}

Pipeline::Done Pipeline::finish(const Item &Last, Measurement Result) {
  if (Result.ok() && !Last.First.Identity.empty())
    Twins[Last.First.Identity] = Result;
  if (Result.ok())
    FailuresInARow = 0;
  // On the CPU a new worker is a new device.
  else if (!Symmetric && Last.Alone && DefaultMs &&
           ++FailuresInARow % SuspiciousRun == 0)
    Ready.push_front({.Values = Defaults, .Probe = true});
  return {Last.Values, std::move(Result)};
}

} // namespace pragmatune
