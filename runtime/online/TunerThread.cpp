// The thread of a Tuner, which tunes one size at a time.

#include "runtime/online/Tuner.h"

#include "runtime/online/Turn.h"
#include "runtime/runner/KernelCache.h"
#include "runtime/space/PlanSpace.h"
#include "runtime/support/Interrupt.h"
#include "runtime/support/Text.h"

#include <csignal>
#include <cstdlib>
#include <set>

namespace pragmatune {
namespace {

/// How often a thread that waits looks at the calls, so that these need not
/// wake it.
constexpr std::chrono::milliseconds Glance(100);

/// A size that has had no call for so long gives way to one that has.
constexpr double IdleSeconds = 2;

/// What the tuners of a process share. It outlives those that are static.
struct Shared {
  std::mutex Lock;
  Allowance Budget;
  std::mutex Listing;
  std::set<Tuner *> Running;
};

Shared &shared() {
  static auto *All = new Shared;
  return *All;
}

} // namespace

class Tuner::SizedCalls : public Calls {
public:
  SizedCalls(Tuner &Owner, Sized &S, std::stop_token Stop)
      : Owner(Owner), S(S), Stop(std::move(Stop)) {}

  double inCall(const std::function<void(const Call &)> &Work) override {
    std::unique_lock Held(Owner.Lock);
    Errand Mine{Work};
    S.Pending = &Mine;
    while (
        !Owner.Changed.wait_for(Held, Stop, Glance, [&] { return !S.Pending; }))
      if (Stop.stop_requested() || isDisplaced()) {
        S.Pending = nullptr;
        stopIfInterrupted();
        throw Paused();
      }
    if (Mine.Failure)
      std::rethrow_exception(Mine.Failure);
    return Mine.Seconds;
  }

  void spend(double Estimate, const std::function<double()> &Step) override {
    const double Share = Owner.Options.Share;
    std::unique_lock Held(shared().Lock);
    const double Wait =
        shared().Budget.reserve(onlineClock(), Estimate, Share) - onlineClock();
    constexpr double Day = 86400;
    std::condition_variable_any().wait_for(
        Held, Stop, std::chrono::duration<double>(std::min(Wait, Day)),
        [] { return false; });
    Held.unlock();
    stopIfInterrupted();
    const double Cost = Step();
    Held.lock();
    shared().Budget.correct(Cost - Estimate, Share);
  }

  void promote(const Variant &V) override {
    const std::scoped_lock Held(Owner.Lock);
    S.Best = V;
    S.Best.Code = Owner.Programs.emplace(V.Values, V.Code).first->second;
  }

  std::optional<double> left() override {
    const std::uint64_t Expected = Owner.Options.ExpectedCalls;
    if (Expected == 0)
      return std::nullopt;
    const std::scoped_lock Held(Owner.Lock);
    return static_cast<double>(Expected - std::min(Expected, Owner.Count)) *
           S.Count / Owner.Count;
  }

  bool othersWait() override {
    const std::scoped_lock Held(Owner.Lock);
    return anotherWaits();
  }

private:
  bool anotherWaits() const {
    return std::ranges::any_of(Owner.Sizes, [&](const auto &Entry) {
      const Sized &Other = *Entry.second;
      return &Other != &S && Other.waits() &&
             onlineClock() - Other.LastCall < IdleSeconds;
    });
  }

  bool isDisplaced() const {
    return onlineClock() - S.LastCall > IdleSeconds && anotherWaits();
  }

  Tuner &Owner;
  Sized &S;
  std::stop_token Stop;
};

void Tuner::startThread() {
  if (std::exchange(HasStarted, true))
    return;
  // The thread must end before the statics and the drivers that it uses.
  [[maybe_unused]] static const int Registered = std::atexit([] {
    const std::scoped_lock Held(shared().Listing);
    for (Tuner *Each : shared().Running)
      Each->Thread.request_stop();
    for (Tuner *Each : std::exchange(shared().Running, {}))
      Each->Thread.join();
  });
  const std::scoped_lock Held(shared().Listing);
  try {
    Thread = std::jthread(std::bind_front(&Tuner::work, this));
    shared().Running.insert(this);
  } catch (const std::system_error &Failure) {
    giveUp(Failure.what());
  }
}

void Tuner::stopThread() {
  std::unique_lock Held(shared().Listing);
  shared().Running.erase(this);
  Held.unlock();
  Thread = {};
}

void Tuner::takeTurn(Sized &S, Store &Measured, const std::stop_token &Stop) {
  const Task Job{.Kernels = Alone,
                 .Target = Device->Info,
                 .Problems = {S.Size},
                 .Domains = {spaceOf(*Alone, {S.Size}, &Device->Info)}};
  Turn::Start Given{.Default = S.Default, .Aliases = S.Aliases};
  std::unique_lock Held(Lock);
  Given.Best = S.Best;
  Given.BestMs = *S.ProbeMs;
  Given.Afresh = std::exchange(S.Afresh, false);
  const bool HasDefault = Programs.contains(Defaults);
  Held.unlock();
  std::shared_ptr<LoadedKernel> Code;
  if (const Launch &L = Alone->Launches[0]; !HasDefault)
    Code = Device->load(compileJob(*Alone, L, L.Entry, L.Code, Defaults), "");
  Held.lock();
  Given.Default.Code = Programs.emplace(Defaults, Code).first->second;
  Held.unlock();

  SizedCalls App(*this, S, Stop);
  try {
    const bool Ended =
        Turn(Job, Form, *Device, Measured, Winners, App, std::move(Given))
            .run();
    if (!Ended)
      tellOnce(
          fmt::format("the tuning of '{}' waits for other data", Alone->Name),
          "the output is constant or unchanged, so a wrong variant could match "
          "it; name write-only buffers in out(...)");
    Held.lock();
    S.Settled = Ended;
    S.TurnAt = Ended ? 0 : 2 * S.Count;
  } catch (const Paused &) {
    Held.lock();
    S.TurnAt = S.Count + 1;
  }
}

void Tuner::work(const std::stop_token &Stop) {
  interruptThreadOn(Stop);
  // The application's signals are for its own threads.
  sigset_t All;
  sigfillset(&All);
  pthread_sigmask(SIG_BLOCK, &All, nullptr);
  try {
    Store Measured(std::filesystem::path(Options.Store) / "results.db",
                   Store::Access::Create);
    for (std::shared_ptr<Sized> Before; !Stop.stop_requested();) {
      // The busiest since its last turn, but another than the last where one
      // waits.
      const auto Claim = [&](const std::shared_ptr<Sized> &S) {
        return std::tuple(
            onlineClock() - S->LastCall < IdleSeconds, S != Before,
            static_cast<double>(S->Count - S->TurnAt) * *S->ProbeMs);
      };
      std::shared_ptr<Sized> Next;
      std::unique_lock Held(Lock);
      for (const auto &[Key, S] : Sizes)
        if (S->waits() && (!Next || Claim(S) > Claim(Next)))
          Next = S;
      if (!Next) {
        Changed.wait_for(Held, Stop, Glance, [] { return false; });
        continue;
      }
      Held.unlock();
      takeTurn(*(Before = Next), Measured, Stop);
    }
  } catch (const Interrupted &) {
    return;
  } catch (const std::exception &Failure) {
    const std::scoped_lock Held(Lock);
    giveUp(replaceAll(Failure.what(), "--store", "OnlineOptions::Store"));
  }
}

} // namespace pragmatune
