#include "runtime/online/Tuner.h"

#include "runtime/online/ShadowBuffers.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Process.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/Capture.h"

#include <algorithm>
#include <utility>

namespace pragmatune {
namespace {

/// Sizes that are remembered at once, and that are captured.
constexpr std::size_t MostSizes = 4096, MostCaptures = 16;

/// The least time between two launches that are timed at one size.
constexpr double ProbeSeconds = 0.25;

} // namespace

Tuner::Tuner(const OnlinePlan &Source, std::shared_ptr<const Plan> Kernel,
             const OnlineOptions &Options, std::unique_ptr<Attachment> Given)
    : State(Source, std::move(Kernel), Options, std::move(Given)),
      CaptureFolder(environmentVariable("PRAGMATUNE_CAPTURE")) {}

bool Tuner::settled() const {
  const std::scoped_lock Held(State.Lock);
  return !State.Tunes || (Latest && Latest->Settled);
}

std::string Tuner::configuration() const {
  const std::scoped_lock Held(State.Lock);
  return describe(State.Kernel->Parameters,
                  Latest ? Latest->Best.Values : State.Defaults);
}

std::shared_ptr<LoadedKernel> Tuner::prebuilt() {
  // Code for an earlier minor version runs too, and the driver knows which.
  std::vector<OnlinePlan::Prebuilt> Images = State.Source.Defaults;
  std::ranges::sort(
      Images, std::greater(), [&](const OnlinePlan::Prebuilt &Each) {
        return std::pair(Each.Architecture == State.Device->Info.Architecture,
                         Each.Architecture);
      });
  for (const OnlinePlan::Prebuilt &Each : Images)
    try {
      return State.Device->load({}, Each.Binary);
    } catch (const Error &) {
      continue;
    }
  fail("'{}' was not built for {}, and cannot be compiled: {}",
       State.Kernel->Name, State.Device->Info.Architecture,
       State.Device->WhyNoCompiler);
}

std::shared_ptr<LoadedKernel> Tuner::program(const Config &Values) {
  if (const auto Found = State.Programs.find(Values);
      Found != State.Programs.end())
    return Found->second;
  const Launch &L = State.Kernel->Launches[0];
  std::shared_ptr<LoadedKernel> Code =
      State.Device->WhyNoCompiler.empty()
          ? State.Device->load(
                compileJob(*State.Kernel, L, L.Entry, L.Code, Values), "")
          : prebuilt();
  return State.Programs[Values] = Code;
}

std::shared_ptr<SizeState> Tuner::addSize() {
  const auto S = std::make_shared<SizeState>(
      SizeState{.Size = State.Binder.problemOf(Current),
                .Aliases = State.Binder.aliasesOf(Current),
                .Best = {State.Defaults}});
  S->Settled = S->IsEmpty = State.Binder.isEmpty(S->Size);
  if (!S->IsEmpty) {
    S->Best = S->Default = State.Binder.variant(State.Defaults, S->Size);
    S->Fixed = ArgumentBinder::fixedParts(S->Best);
    if (const std::optional<Config> Values =
            State.Winners.winner(S->Size, S->Aliases);
        Values && State.Device->WhyNoCompiler.empty() &&
        !spaceOf(*State.Kernel, {S->Size}, &State.Device->Info)
             .firstBroken(*Values))
      try {
        Variant Winner = State.Binder.variant(*Values, S->Size);
        Winner.Code = program(*Values);
        S->Best = std::move(Winner);
      } catch (const VariantFailure &Failure) {
        warnOnce(
            fmt::format("'{}' starts without its winner", State.Kernel->Name),
            Failure.what());
      }
    S->Best.Code = program(S->Best.Values);
  }
  // The thread holds the one that it tunes, and winners are in the tuned file.
  if (State.Sizes.size() >= MostSizes)
    std::erase_if(State.Sizes, [](const auto &Entry) {
      return Entry.second.use_count() == 1;
    });
  return State.Sizes[Current.Key] = S;
}

void Tuner::capture(RawQueue Queue, SizeState &S) {
  S.Captured = true;
  if (++Captures > MostCaptures)
    return warnOnce(
        "nothing more is captured",
        fmt::format("a kernel has more than {} sizes", MostCaptures));
  try {
    const LaunchShape &Shape = S.Default.Shape;
    State.Device->borrow(Queue, [&] {
      writeCapture(CaptureFolder, *State.Kernel, S.Size, Shape,
                   readArguments(*State.Device, *State.Kernel, Shape, Current),
                   S.Aliases);
    });
  } catch (const std::runtime_error &Failure) {
    warnOnce(fmt::format("'{}' is not captured", State.Kernel->Name),
             Failure.what());
  }
}

void Tuner::runPendingWork(RawQueue Queue, SizeState &S) {
  State.Device->borrow(Queue, [&] {
    const Stopwatch Clock;
    try {
      S.Pending->Work(Current);
    } catch (...) {
      S.Pending->Failure = std::current_exception();
    }
    std::exchange(S.Pending, nullptr)->Seconds = Clock.seconds();
  });
  State.Changed.notify_all();
}

/// The call's own launch, timed.
void Tuner::probe(RawQueue Queue, SizeState &S) {
  double Seconds = 0;
  State.Device->borrow(Queue, [&] {
    const Stopwatch Clock;
    S.ProbeMs = State.Device->time(*S.Best.Code, S.Best.Shape.Threads,
                                   Current.Arguments);
    Seconds = Clock.seconds();
  });
  // At worst, the host would have worked for as long as it has waited.
  NextProbe = onlineClock() + 2 * Seconds / State.Options.Share;
  S.NextProbe = onlineClock() + ProbeSeconds;
  if (S.Settled && S.Watch.lasts(*S.ProbeMs)) {
    S.Settled = false;
    S.Remeasure = true;
  }
  Thread.start();
}

void Tuner::launch(RawQueue Queue,
                   std::span<const ArgumentBinder::Passed> Arguments) {
  const std::scoped_lock Held(State.Lock);
  State.Binder.read(Arguments, Current);
  if (const auto Found = State.Sizes.find(Current.Key);
      Found == State.Sizes.end())
    Latest = addSize();
  else if (Latest != Found->second)
    Latest = Found->second;
  SizeState &S = *Latest;
  if (S.IsEmpty)
    return;
  State.Binder.checkFixed(Current, S.Fixed);
  if (State.Device->HasAddresses &&
      State.Binder.overlaps(Current, S.Default.Shape)) {
    S.Default.complete(Current.Arguments);
    return program(State.Defaults)
        ->enqueue(Queue, S.Default.Shape.Threads, Current.Arguments);
  }
  S.Best.complete(Current.Arguments);
  ++State.CallCount;
  ++S.Count;
  S.LastCall = onlineClock();

  // A first launch is slow, and a size that comes once is not worth tuning.
  const bool Probes = State.Tunes && S.Count > 1 && (S.Settled || !S.ProbeMs) &&
                      S.LastCall >= std::max(NextProbe, S.NextProbe);
  const bool Records = !CaptureFolder.empty() && !S.Captured;
  if ((Probes || Records || S.Pending) && !State.Device->isCapturing(Queue)) {
    if (Records)
      capture(Queue, S);
    if (S.Pending)
      runPendingWork(Queue, S);
    if (Probes)
      return probe(Queue, S);
  }
  S.Best.Code->enqueue(Queue, S.Best.Shape.Threads, Current.Arguments);
}

} // namespace pragmatune
