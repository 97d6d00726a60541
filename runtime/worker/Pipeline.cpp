#include "runtime/worker/Pipeline.h"

#include "runtime/plan/Variant.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// Without `--timeout`: the limit for the default configuration, and then the
/// least limit and the multiple of the default's time for the others.
constexpr double FirstTimeout = 60, LeastTimeout = 10, TimeoutFactor = 20;
/// On the CPU a variant that takes longer holds up the others, and is run again
/// alone.
constexpr double SharedTimeout = 2;
/// A launch this long is better verified alone, where it also counts as a
/// sample.
constexpr double LongLaunchMs = 50;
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

Reply Pipeline::await(std::size_t Seat) {
  Reply Wanted;
  while (!Workers.isIdle())
    if (std::optional<Crew::Finished> Event = Workers.poll();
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
  return await(0);
}

Measurement Pipeline::runAlone(const Config &Values, Request::Timer Time) {
  Workers.start(0, {.Values = Values,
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
       Seat < Workers.size() && !TimingPhase && !Queued.empty(); ++Seat) {
    if (Workers.isBusy(Seat))
      continue;
    Item &Next = Running[Seat] = std::move(Queued.front());
    Queued.pop_front();
    Next.Seat = Symmetric ? Seat : 0;
    Next.Verified = verifiesInParallel();
    Workers.start(Seat,
                  {.Values = Next.Values,
                   .Verify = Next.Verified,
                   .TimeoutSeconds =
                       Jobs == 1 ? timeoutSeconds()
                                 : std::min(timeoutSeconds(), SharedTimeout)});
  }
}

std::optional<Pipeline::Done> Pipeline::poll() {
  if (!Ready.empty() && !Ready.front().Probe)
    if (const auto Twin = Twins.find(Ready.front().First.Identity);
        Twin != Twins.end()) {
      Done Same{std::move(Ready.front().Values), Twin->second};
      Same.Result.CompileSeconds = Ready.front().First.Result.CompileSeconds;
      Same.Result.VerifySeconds = Same.Result.RunSeconds = 0;
      Ready.pop_front();
      return Same;
    }
  dispatch();
  std::optional<Crew::Finished> Event = Workers.poll();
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
  if (Result.Outcome == Status::Timeout && Jobs > 1)
    Current.Verified = false;
  else if (!Result.ok() || Goal == Depth::Compile ||
           (Goal == Depth::Verify && Current.Verified))
    return finish(Current, std::move(Result));
  Current.First = std::move(Answer);
  Ready.push_back(std::move(Current));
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
