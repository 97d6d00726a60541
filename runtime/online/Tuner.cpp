#include "runtime/online/Tuner.h"

#include "runtime/online/Shadows.h"
#include "runtime/plan/Variant.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Stopwatch.h"
#include "runtime/tune/Capture.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

namespace pragmatune {
namespace {

/// Sizes that are remembered at once, and that are captured.
constexpr std::size_t MostSizes = 4096, MostCaptures = 16;

/// The least time between two launches that are timed at one size.
constexpr double ProbeSeconds = 0.25;

std::string variable(const char *Name) {
  const char *Text = std::getenv(Name);
  return Text ? Text : "";
}

} // namespace

double onlineClock() {
  static const Stopwatch Clock;
  return Clock.seconds();
}

void tellOnce(std::string_view What, const std::string &Cause) {
  static std::mutex Lock;
  static auto *Told = new std::set<std::string>;
  const std::scoped_lock Held(Lock);
  if (Told->insert(Cause).second)
    std::fputs(
        fmt::format("pragmatune: warning: {}: {}\n", What, Cause).c_str(),
        stderr);
}

Tuner::Tuner(const OnlinePlan &Source, std::shared_ptr<const Plan> Own,
             const OnlineOptions &Options, std::unique_ptr<Attachment> Given)
    : Source(Source), Alone(std::move(Own)), Options(Options),
      Device(std::move(Given)), Form(*Alone, Device->Info),
      Defaults(defaultConfig(*Alone)),
      Winners(Source, *Alone, Device->Info, Options.Store),
      CaptureFolder(variable("PRAGMATUNE_CAPTURE")) {
  const std::string Switch = variable("PRAGMATUNE_ONLINE");
  Tunes = Options.Share > 0 &&
          (Switch.empty() || Switch == "on" || Switch == "1") &&
          !Alone->Parameters.empty();
  try {
    Winners.load();
  } catch (const Error &Failure) {
    giveUp(Failure.what());
  }
  if (!Device->WhyNoCompiler.empty())
    giveUp(Device->WhyNoCompiler);
  else if (Device->Info.Id.empty())
    giveUp("a worker cannot open a sub-device");
  else if (!Source.Kernels.Objective.empty())
    giveUp("an application measures only time, and the kernel has another "
           "objective");
}

Tuner::~Tuner() { stopThread(); }

void Tuner::giveUp(const std::string &Cause) {
  if (std::exchange(Tunes, false))
    tellOnce(fmt::format("'{}' runs without tuning", Alone->Name), Cause);
}

bool Tuner::settled() const {
  const std::scoped_lock Held(Lock);
  return !Tunes || (Latest && Latest->Settled);
}

std::string Tuner::configuration() const {
  const std::scoped_lock Held(Lock);
  return describe(Alone->Parameters, Latest ? Latest->Best.Values : Defaults);
}

std::shared_ptr<LoadedKernel> Tuner::prebuilt() {
  // Code for an earlier minor version runs too, and the driver knows which.
  std::vector<OnlinePlan::Prebuilt> Images = Source.Defaults;
  std::ranges::sort(
      Images, std::greater(), [&](const OnlinePlan::Prebuilt &Each) {
        return std::pair(Each.Architecture == Device->Info.Architecture,
                         Each.Architecture);
      });
  for (const OnlinePlan::Prebuilt &Each : Images)
    try {
      return Device->load({}, Each.Binary);
    } catch (const Error &) {
      continue;
    }
  fail("'{}' was not built for {}, and cannot be compiled: {}", Alone->Name,
       Device->Info.Architecture, Device->WhyNoCompiler);
}

std::shared_ptr<LoadedKernel> Tuner::program(const Config &Values) {
  if (const auto Found = Programs.find(Values); Found != Programs.end())
    return Found->second;
  const Launch &L = Alone->Launches[0];
  std::shared_ptr<LoadedKernel> Code =
      Device->WhyNoCompiler.empty()
          ? Device->load(compileJob(*Alone, L, L.Entry, L.Code, Values), "")
          : prebuilt();
  return Programs[Values] = Code;
}

std::shared_ptr<Tuner::Sized> Tuner::addSize() {
  const auto S =
      std::make_shared<Sized>(Sized{.Size = Form.problemOf(Current),
                                    .Aliases = Form.aliasesOf(Current),
                                    .Best = {Defaults}});
  S->Settled = S->IsEmpty = Form.isEmpty(S->Size);
  if (!S->IsEmpty) {
    S->Best = S->Default = Form.variant(Defaults, S->Size);
    S->Fixed = CallForm::fixedParts(S->Best);
    if (const std::optional<Config> Values =
            Winners.winner(S->Size, S->Aliases);
        Values && Device->WhyNoCompiler.empty() &&
        !spaceOf(*Alone, {S->Size}, &Device->Info).firstBroken(*Values))
      try {
        Variant Winner = Form.variant(*Values, S->Size);
        Winner.Code = program(*Values);
        S->Best = std::move(Winner);
      } catch (const VariantFailure &Failure) {
        tellOnce(fmt::format("'{}' starts without its winner", Alone->Name),
                 Failure.what());
      }
    S->Best.Code = program(S->Best.Values);
  }
  // The thread holds the one that it tunes, and winners are in the tuned file.
  if (Sizes.size() >= MostSizes)
    std::erase_if(
        Sizes, [](const auto &Entry) { return Entry.second.use_count() == 1; });
  return Sizes[Current.Key] = S;
}

void Tuner::capture(RawQueue Queue, Sized &S) {
  S.Captured = true;
  if (++Captures > MostCaptures)
    return tellOnce(
        "nothing more is captured",
        fmt::format("a kernel has more than {} sizes", MostCaptures));
  try {
    const LaunchShape &Shape = S.Default.Shape;
    Device->borrow(Queue, [&] {
      writeCapture(CaptureFolder, *Alone, S.Size, Shape,
                   readArguments(*Device, *Alone, Shape, Current));
    });
  } catch (const std::runtime_error &Failure) {
    tellOnce(fmt::format("'{}' is not captured", Alone->Name), Failure.what());
  }
}

void Tuner::runErrand(RawQueue Queue, Sized &S) {
  Device->borrow(Queue, [&] {
    const Stopwatch Clock;
    try {
      S.Pending->Work(Current);
    } catch (...) {
      S.Pending->Failure = std::current_exception();
    }
    std::exchange(S.Pending, nullptr)->Seconds = Clock.seconds();
  });
  Changed.notify_all();
}

/// The call's own launch, timed.
void Tuner::probe(RawQueue Queue, Sized &S) {
  double Seconds = 0;
  Device->borrow(Queue, [&] {
    const Stopwatch Clock;
    S.ProbeMs =
        Device->time(*S.Best.Code, S.Best.Shape.Threads, Current.Arguments);
    Seconds = Clock.seconds();
  });
  // At worst, the host would have worked for as long as it has waited.
  NextProbe = onlineClock() + 2 * Seconds / Options.Share;
  S.NextProbe = onlineClock() + ProbeSeconds;
  if (S.Settled && S.Watch.lasts(*S.ProbeMs)) {
    S.Settled = false;
    S.Afresh = true;
  }
  startThread();
}

void Tuner::launch(RawQueue Queue,
                   std::span<const CallForm::Passed> Arguments) {
  const std::scoped_lock Held(Lock);
  Form.read(Arguments, Current);
  if (const auto Found = Sizes.find(Current.Key); Found == Sizes.end())
    Latest = addSize();
  else if (Latest != Found->second)
    Latest = Found->second;
  Sized &S = *Latest;
  if (S.IsEmpty)
    return;
  Form.checkFixed(Current, S.Fixed);
  if (Device->HasAddresses && Form.overlaps(Current, S.Default.Shape)) {
    S.Default.complete(Current.Arguments);
    return program(Defaults)->enqueue(Queue, S.Default.Shape.Threads,
                                      Current.Arguments);
  }
  S.Best.complete(Current.Arguments);
  ++Count;
  ++S.Count;
  S.LastCall = onlineClock();

  // A first launch is slow, and a size that comes once is not worth tuning.
  const bool Probes = Tunes && S.Count > 1 && (S.Settled || !S.ProbeMs) &&
                      S.LastCall >= std::max(NextProbe, S.NextProbe);
  const bool Records = !CaptureFolder.empty() && !S.Captured;
  if ((Probes || Records || S.Pending) && !Device->isCapturing(Queue)) {
    if (Records)
      capture(Queue, S);
    if (S.Pending)
      runErrand(Queue, S);
    if (Probes)
      return probe(Queue, S);
  }
  S.Best.Code->enqueue(Queue, S.Best.Shape.Threads, Current.Arguments);
}

} // namespace pragmatune
